// Requests to the server, and what the page says when they fail. Dash loads these scripts in alphabetical order.
(() => {
  const SLOW_MS = 15000;
  const settings = () => document.getElementById("root").dataset;
  let hiding = null;
  let lacksCode = false;

  function say(text, isProblem = false) {
    const message = document.getElementById("message");
    message.textContent = text;
    message.className = isProblem ? "problem" : "";
    clearTimeout(hiding);
    if (!isProblem) hiding = setTimeout(() => (message.textContent = ""), 6000);
  }

  const warn = (text) => (document.getElementById("connection").textContent = text);

  async function post(path, content) {
    const slow = setTimeout(() => warn("The server is taking long to answer."), SLOW_MS);
    let cause = "The server does not answer. This page goes on by itself when it is back; stored work is safe.";
    try {
      const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(content) };
      const response = await fetch(settings().prefix + path, request);
      if (response.status === 401 || response.status === 403) cause = await response.text();
      if (!response.ok) throw new Error(cause);
      const answer = await response.json();
      warn("");
      if (lacksCode && path === "draw") location.reload();
      return answer;
    } catch (error) {
      warn(cause);
      throw error;
    } finally {
      clearTimeout(slow);
    }
  }

  // Dash loads the code of plots and tables on first use, and never tries again. A reload does, and the URL keeps all.
  window.addEventListener(
    "error",
    ({ target }) => {
      if (!(target instanceof HTMLScriptElement)) return;
      lacksCode = true;
      setTimeout(() => window.dispatchEvent(new Event("popstate")), 1000);
    },
    true,
  );

  window.microdash = { post, say, settings };
})();
