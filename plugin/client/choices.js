// What the user may choose for the next session.

import { call, remote, useRequest } from './api.js'
import { Field, Select, TextInput } from './controls.js'
import { ctx, h, React, say, t, useStore } from './page.js'
import { Notice } from './progress.js'

/**
 * DSH names its built-in presets under keys of its own, which may go.
 * @param {{ id: string, name?: string, isDefault: boolean }} preset
 */
function presetLabel({ id, name, isDefault }) {
  const key = `preset${id[0].toUpperCase()}${id.slice(1)}Name`
  const builtIn = ctx.locale.bind('settings.agentPreset')(key)
  const label = name ?? (builtIn === key ? id : builtIn)
  return isDefault ? t('defaultPreset', { label }) : label
}

/**
 * @param {{ id: string, name: string, models: { id: string, name: string }[] }[]} providers
 * @returns {string[][]}
 */
function modelOptions(providers) {
  return providers.flatMap((provider) =>
    provider.models.map((model) => [
      JSON.stringify({ provider: provider.id, model: model.id }),
      providers.length > 1 ? `${model.name} · ${provider.name}` : model.name,
    ]),
  )
}

/** @param {{ session: import('./session.js').Session }} props */
export function Choices({ session }) {
  const { draft } = useStore(session)
  /** @type {any[] | undefined} */
  const presets = useRequest(() => remote(ctx.remote.agentPresets.list()), []).value?.presets
  const providers = useRequest(() => remote(ctx.remote.session.modelCatalog()), []).value?.groups

  /**
   * A row stands in its place while its options load, so that nothing jumps.
   * @param {'preset' | 'model'} key
   * @param {string[][] | undefined} options
   */
  const choice = (key, options) =>
    options?.length !== 0 &&
    h(Field, {
      label: t(key),
      control: (/** @type {string} */ id) =>
        h(Select, {
          id,
          value: draft[key],
          options: [['', t(`${key}.inherit`)], ...(options ?? [])],
          onChange: (/** @type {string} */ value) => session.edit({ [key]: value }),
        }),
    })

  return h(
    React.Fragment,
    null,
    h(Field, {
      label: t('focus'),
      control: (/** @type {string} */ id) =>
        h(TextInput, {
          id,
          value: draft.focus,
          placeholder: t('focus.hint'),
          onChange: (/** @type {string} */ focus) => session.edit({ focus }),
        }),
    }),
    choice(
      'preset',
      presets?.filter((preset) => !preset.broken).map((preset) => [preset.id, presetLabel(preset)]),
    ),
    choice('model', providers && modelOptions(providers)),
  )
}

/**
 * What the chosen mode would leave behind, and a setting that would cost the narrative.
 * @param {{ session: import('./session.js').Session }} props
 */
export function ChoiceWarnings({ session }) {
  const { draft, status } = useStore(session)
  /** @type {import('./types.js').Phrase[] | undefined} */
  const warnings = useRequest(
    () => call('warnings', session.draftParams),
    [draft.preset, status?.steps],
  ).value
  return warnings?.map((warning, key) => h(Notice, { key, tone: 'warning', text: say(warning) }))
}
