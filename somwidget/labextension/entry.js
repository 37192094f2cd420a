// What a JupyterLab build would generate: a module federation container, with `init` and `get`.
// It is not in static/, which browsers are told to cache for a year: its name has no hash.

(() => {
  const home = document.currentScript.src;
  let shared;

  /** Gives one of the page's own packages, or nothing if this front end lacks it. */
  async function borrow(name) {
    const versions = Object.values(shared[`@jupyterlab/${name}`] ?? {});
    const version = versions.find(({ loaded }) => loaded) ?? versions[0];
    return version ? (await version.get())() : {};
  }

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.somwidget = {
    init(scope) {
      shared = scope;
    },
    async get() {
      const { plugins } = await import(new URL("plugins.js", home));
      const module = { __esModule: true, default: await plugins(borrow) };
      return () => module;
    },
  };
})();
