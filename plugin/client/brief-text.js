// A brief, made readable. Only headings, code and emphasis are drawn: a link or an image in a session's
// text stays text, so nothing in it can make the browser fetch anything.

import { h, t } from './page.js'

// For example ```sh, some lines and ``` again; also with tildes, or indented under a bullet.
const FENCED = /^ *(`{3,}|~{3,})([^`\n]*)\n([\s\S]*?)\n *\1$/m
const HEADING = /^#{1,4} (.*)$/m
const LABEL = /^\*([^*\n]+)\*$/
const BULLET = /^- /gm
const INLINE = /`([^`\n]+)`|\*\*([^*\n]+)\*\*/

/** @param {string} text */
export function inline(text) {
  return text
    .split(INLINE)
    .map((part, key) => part && (key % 3 ? h(key % 3 === 1 ? 'code' : 'b', { key }, part) : part))
}

/**
 * Italics are drawn only for a label such as *In hop 1:*, since `*` is common in globs and code.
 * @param {string} text
 */
function drawnParagraph(text) {
  const [, label] = LABEL.exec(text) ?? []
  return label ? h('i', null, label) : inline(text.replace(BULLET, '• '))
}

/** @param {string} text */
function prose(text) {
  return text.split(HEADING).flatMap((part, key) => {
    if (key % 2) return h('h4', { key }, part)
    const paragraphs = part.split('\n\n').filter((paragraph) => paragraph.trim())
    return paragraphs.map((paragraph, index) =>
      h('p', { key: `${key}.${index}` }, drawnParagraph(paragraph.trim())),
    )
  })
}

/**
 * @param {string} text
 * @returns {import('react').ReactNode[]}
 */
function blocks(text) {
  // The parts come in fours: prose, a fence, its label, and what is inside it.
  return text.split(FENCED).map((part, key, parts) => {
    if (key % 4 === 0) return prose(part)
    if (key % 4 !== 3) return null
    return parts[key - 1] === 'markdown' ? blocks(part) : h('pre', { key }, part)
  })
}

/** @param {{ text: string }} props */
export function BriefText({ text }) {
  return h(
    'div',
    { className: 'dho-brief', role: 'region', 'aria-label': t('brief'), tabIndex: 0 },
    blocks(text),
  )
}
