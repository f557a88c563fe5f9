// Puts what the server drew into the page.
(() => {
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  let drawn = []; // the body's blocks

  // Plots are slow to draw again, so a body with the same layout has only its changed blocks replaced.
  function showBody(children, isNewPage) {
    const blocks = children[1].props.children;
    blocks.forEach((block, place) => (block.props.id ??= `block-${place}`));
    const now = blocks.map(({ type, props }) => ({ layout: `${type} ${Object.keys(props)}`, text: JSON.stringify(props) }));
    const isAlike = !isNewPage && now.length === drawn.length && now.every(({ layout }, at) => layout === drawn[at].layout);
    if (!isAlike) set("body", { children });
    else blocks.forEach(({ props: { id, ...rest } }, at) => now[at].text === drawn[at].text || set(id, rest));
    drawn = now;
  }

  // Dash would load Plotly for the first figure, just when the user waits for it.
  function loadPlotly() {
    if (window.Plotly || document.querySelector(".dash-graph, script[src*='plotly.min']")) return;
    document.head.append(Object.assign(document.createElement("script"), { src: window._dashPlotlyJSURL }));
  }

  window.microdash.show = (parts) => {
    for (const [part, children] of Object.entries(parts)) {
      window.microdash.form.adopt(part, children);
      if (part === "body") showBody(children, "panel" in parts);
      else set(part, { children });
    }
    setTimeout(loadPlotly, 300);
  };
})();
