// The one script that DSH loads into its page. The browser half is the modules in ./client, which the
// host half serves as they are.

// It declares nothing, because DSH runs it again in the same page when the plugin is switched back on.
Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-handoff-py',
  factory: (/** @type {(name: string) => any} */ require) => ({
    inject: [
      'configForms',
      'locale',
      'remote',
      'remote.agentPresets',
      'remote.commands',
      'remote.session',
      'sessions',
      'sidebarRight',
      'slots',
      'uiConversation',
      'uiWorkspace',
      'workspaces',
    ],
    async apply(/** @type {any} */ ctx) {
      // A guest of a shared DSH is not let in, and must still get DSH's own page.
      const main = await import(new URL('api/handoff/client/main.js', document.baseURI).href).catch((error) =>
        console.warn('dsh-handoff: the panel was not loaded.', error),
      )
      main?.start(ctx, require('react'))
    },
  }),
})
