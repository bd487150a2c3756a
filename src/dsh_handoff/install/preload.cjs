// The runtime wheel's web profile imports one package from a place where it is not. It is in the
// executable all the same, under a sibling.

const { registerHooks } = require('node:module')
const { pathToFileURL } = require('node:url')

const MISSING = '@deepseek-ai/dsh-host-directory-picker'
const SNAPSHOT = process.platform === 'win32' ? 'C:/snapshot' : '/snapshot'
const FOUND = `${SNAPSHOT}/node/node_modules/@deepseek-ai/dsh/node_modules/${MISSING}-browse/node_modules/${MISSING}`

registerHooks({
  resolve: (specifier, context, next) =>
    specifier === MISSING
      ? { url: pathToFileURL(`${FOUND}/lib/index.js`).href, format: 'module', shortCircuit: true }
      : next(specifier, context),
})

// The agent's own commands get the options that the user had, without this file.
const options = process.env.NODE_OPTIONS?.replace(/ ?--require "[^"]*preload\.cjs"$/, '')
if (options) process.env.NODE_OPTIONS = options
else delete process.env.NODE_OPTIONS
