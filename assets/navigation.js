// The URL is the state of the dashboard. This file keeps the two in step; the server draws whatever the URL says.
(() => {
  const settings = () => document.getElementById("root").dataset;
  const send = (store, data) => window.dash_clientside.set_props(store, { data });
  const where = () => ({ page: location.pathname.slice(settings().prefix.length), search: location.search });

  let turn = 0;
  let inFlight = null; // the scope and search of the request under way
  let queued = false;
  let timer = null;
  let hiding = null;
  let showPicked = false;

  // scope is "page" for everything, or "body" to leave the settings alone.
  function draw(scope, quietly = false) {
    clearTimeout(timer);
    if (inFlight && scope === "body") {
      queued = true; // a dragged slider must not pile up work on the server
      return;
    }
    inFlight = { search: location.search };
    queued = false;
    if (!quietly) document.body.classList.add("busy");
    send("address", { ...where(), scope, turn: ++turn });
    if (quietly) {
      // A watched run should come back by itself after a restart of the server.
      timer = setTimeout(() => {
        inFlight = null;
        draw(scope, true);
      }, 15000);
    }
  }

  function go(address, scope) {
    if (address !== location.pathname + location.search) {
      history.pushState(null, "", address);
      if (scope === "page") document.getElementById("body").scrollTo(0, 0);
    }
    say("");
    draw(scope);
  }

  function withParameter(name, value, query = new URLSearchParams(location.search)) {
    query.delete(name);
    const items = [value ?? ""].flat();
    for (const item of items.length ? items : [""]) query.append(name, item);
    return `${location.pathname}?${query}`;
  }

  function say(text, isProblem = false) {
    const message = document.getElementById("message");
    message.textContent = text;
    message.className = isProblem ? "problem" : "";
    clearTimeout(hiding);
    if (!isProblem) hiding = setTimeout(() => (message.textContent = ""), 6000);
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
      go(address.pathname + address.search, link.dataset.scope || "page");
    }
  }

  document.addEventListener("click", (event) => {
    const target = event.target.closest("a[href], [data-action], [data-save], [data-copy], #message");
    if (!target) return;
    const { action, save, name, copy: copied } = target.dataset;
    if (action) {
      document.body.classList.add("busy");
      send("action", { ...where(), name: action, target: target.dataset.target, turn: Date.now() });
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

  window.addEventListener("popstate", () => draw("page"));

  const untouched = () => window.dash_clientside.no_update;
  window.microdash = { go, say, withParameter, prefix: () => settings().prefix };
  window.dash_clientside = {
    ...window.dash_clientside,
    microdash: {
      changed(value, { parameter, effect }) {
        if (effect === "context") {
          const current = [...new URLSearchParams(location.search)];
          const kept = current.filter(([name]) => name === "view" || (name === "data" && parameter === "label"));
          go(withParameter(parameter, value, new URLSearchParams(kept)), "page");
        } else {
          history.replaceState(null, "", withParameter(parameter, value));
          if (effect !== "draft") draw(effect);
        }
        return untouched();
      },

      clicked(click, { picks }) {
        const value = click?.points[0].customdata;
        if (picks && value !== undefined) pick(picks, value);
        return untouched();
      },

      arrived(arrival) {
        if (!arrival) return void setTimeout(() => draw("page"));
        if (arrival.turn !== turn) return;
        clearTimeout(timer);
        if (location.search === inFlight?.search) history.replaceState(null, "", arrival.address);
        inFlight = null;
        document.title = `${arrival.title} · microdash`;
        if (queued) return draw("body");
        document.body.classList.remove("busy");
        if (arrival.refresh) timer = setTimeout(() => draw("body", true), 1000 * arrival.refresh);
        if (showPicked) setTimeout(() => document.getElementById("picked")?.scrollIntoView({ behavior: "smooth" }), 100);
        showPicked = false;
      },

      acted({ go: address, problem }) {
        document.body.classList.remove("busy");
        if (problem) say(problem, true);
        else go(address, "page");
      },
    },
  };

  window.dashAgGridFunctions = {
    pickRow({ event, data }, name) {
      if (name && (event.type === "click" || event.key === "Enter")) pick(name, data.pick);
    },
  };

  window.dashMantineFunctions = {
    optionWithHelp({ option, checked }) {
      const element = window.React.createElement;
      const help = option.help ? element("small", null, option.help) : null;
      return element("div", { className: checked ? "option checked" : "option" }, option.label, help);
    },
  };
})();
