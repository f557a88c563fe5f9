// The URL is the state of the dashboard. This file keeps the two in step; the server draws whatever the URL says.
(() => {
  const RETRY_MS = 1500;
  const PAUSE_MS = 150; // in typing, before the body is drawn again
  const { form, post, say, settings, show } = window.microdash;
  const where = () => ({ page: location.pathname.slice(settings().prefix.length), search: location.search });

  let turn = 0;
  let inFlight = false;
  let queued = false;
  let timer = null;
  let showPicked = false;
  let actions = Promise.resolve(); // each waits for the one before it

  // scope is "page" for everything, or "body" to leave the settings alone.
  async function draw(scope, quietly = false) {
    if (inFlight && scope === "body") {
      queued = true; // a dragged slider must not pile up work on the server
      return;
    }
    clearTimeout(timer);
    const [own, asked] = [++turn, where()];
    [inFlight, queued] = [true, false];
    form.forgetChanges();
    if (!quietly) document.body.classList.add("busy");
    const drawn = await post("draw", { ...asked, scope }).catch(() => null);
    if (own !== turn) return;
    if (!drawn) return void (timer = setTimeout(() => ((inFlight = false), draw(scope, true)), RETRY_MS));
    inFlight = false;
    if (location.search === asked.search) history.replaceState(null, "", drawn.address);
    document.title = `${drawn.title} · microdash`;
    show(drawn.parts);
    if (queued) return draw("body", quietly);
    if (drawn.refresh) timer = setTimeout(() => draw("body", true), 1000 * drawn.refresh);
    setTimeout(() => own === turn && document.body.classList.remove("busy")); // once React has drawn
    if (showPicked) setTimeout(() => document.getElementById("picked")?.scrollIntoView({ behavior: "smooth" }), 100);
    showPicked = false;
  }

  function go(address, scope) {
    if (address !== location.pathname + location.search) {
      history.pushState(null, "", address);
      if (scope === "page") document.getElementById("body").scrollTo(0, 0);
    }
    say("");
    draw(scope);
  }

  // The server gets what the controls show at this moment, whatever the address says or others have done since.
  function act(name, target) {
    const asked = { ...where(), form: form.values(), name, target };
    turn++; // a drawing that is under way is out of date
    clearTimeout(timer);
    inFlight = true;
    document.body.classList.add("busy");
    const own = (actions = actions.then(async () => {
      const { go: address, problem } = await post("act", asked).catch(() => ({
        problem: "The server did not answer, so this may not have been done. Try again when it is back.",
      }));
      if (problem) say(problem, true);
      if (own !== actions) return;
      inFlight = false;
      const isSaving = name === "save";
      if (problem) draw(isSaving ? "page" : "body"); // a control must not show what was not saved
      else if (asked.page !== where().page) draw("page");
      else if (isSaving && JSON.parse(target)[0] !== "label") draw("body");
      else go(address, "page");
    }));
  }

  function withParameter(name, value, query = new URLSearchParams(location.search)) {
    query.delete(name);
    const items = [value ?? ""].flat();
    for (const item of items.length ? items : [""]) query.append(name, item);
    return `${location.pathname}?${query}`;
  }

  function pick(name, value) {
    showPicked = true;
    go(withParameter(name, value), "body");
  }

  async function copy(path) {
    const link = (settings().origin || location.origin) + (path || location.pathname + location.search);
    const isLocal = /^(localhost|127\.|\[::1\])/.test(new URL(link).hostname);
    const reach = isLocal ? " It works on this computer only: to send a result to someone, download its report." : "";
    try {
      await navigator.clipboard.writeText(link);
      say(`Link copied.${reach}`);
    } catch {
      window.prompt(`Copy this link.${reach}`, link); // browsers allow the clipboard on https and localhost only
    }
  }

  function follow(link) {
    const address = new URL(link.href);
    const current = new URLSearchParams(location.search);
    for (const name of (link.dataset.carry || "").split(" ")) {
      if (current.has(name)) address.searchParams.set(name, current.get(name));
    }
    if (link.parentElement.classList.contains("tabs") && link.dataset.scope === "body") {
      go(withParameter("view", address.searchParams.get("view")), "body"); // keeps settings typed since it was drawn
    } else {
      document.body.classList.add("busy");
      actions.then(() => go(address.pathname + address.search, link.dataset.scope || "page")); // after any saving
    }
  }

  document.addEventListener("click", (event) => {
    const target = event.target.closest("a[href], [data-action], [data-save], [data-copy], #message");
    if (!target) return;
    const { action, save, name, copy: copied } = target.dataset;
    if (action) {
      act(action, target.dataset.target);
    } else if (save) {
      const plot = target.closest(".card").querySelector(".js-plotly-plot");
      const size = { width: plot.clientWidth, height: plot.clientHeight, scale: save === "png" ? 3 : 1 };
      window.Plotly.downloadImage(plot, { format: save, filename: name, ...size });
    } else if (copied !== undefined) {
      copy(copied);
    } else if (target.id === "message") {
      say("");
    } else if (!target.target && !target.hasAttribute("download") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      follow(target);
    }
  });

  // Enter in a text field presses the nearest main button.
  document.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Enter" || !target.matches(".mantine-TextInput-input")) return;
    const main = "button.primary[data-action]";
    target.closest(`:is(.row, details, .card, #panel):has(${main})`)?.querySelector(main).click();
  });

  window.addEventListener("popstate", () => draw("page"));

  const untouched = () => window.dash_clientside.no_update;
  Object.assign(window.microdash, { go, withParameter });
  window.dash_clientside = {
    ...window.dash_clientside,
    microdash: {
      started: () => void setTimeout(() => draw("page")),

      changed(value, { parameter, effect }) {
        const before = form.values()[parameter];
        if (!form.change(parameter, value)) return untouched();
        if (effect === "save") {
          act("save", JSON.stringify([parameter, value, before]));
        } else if (effect === "context") {
          const view = [...new URLSearchParams(location.search)].filter(([name]) => name === "view");
          go(withParameter(parameter, value, new URLSearchParams(view)), "page");
        } else {
          const query = new URLSearchParams(location.search);
          query.delete(document.getElementById(JSON.stringify({ effect, parameter }))?.dataset.clears);
          history.replaceState(null, "", withParameter(parameter, value, query));
          if (effect === "draft") return untouched();
          if (inFlight || !form.isTyping()) return draw(effect), untouched();
          clearTimeout(timer);
          document.body.classList.add("busy");
          timer = setTimeout(() => draw(effect), PAUSE_MS);
        }
        return untouched();
      },

      clicked(click, { picks }) {
        const value = click?.points[0].customdata;
        if (picks && value !== undefined) pick(picks, value);
        return untouched();
      },
    },
  };

  window.dashAgGridFunctions = {
    pickRow({ event, data }, name) {
      if (name && (event.type === "click" || event.key === "Enter")) pick(name, data.pick);
    },
    leaveTable: () => false,
  };

  window.dashMantineFunctions = {
    optionWithHelp({ option, checked }) {
      const element = window.React.createElement;
      const help = option.help ? element("small", null, option.help) : null;
      return element("div", { className: checked ? "option checked" : "option" }, option.label, help);
    },
  };
})();
