// Files go to the server as plain streams. Dash's own upload would hold each one in memory several times over.
(() => {
  function put(file, onProgress) {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("PUT", `${window.microdash.prefix()}upload?${new URLSearchParams({ name: file.name })}`);
      request.upload.onprogress = (event) => onProgress(event.loaded);
      request.onload = () => (request.status === 200 ? resolve(JSON.parse(request.response)) : reject(request.response));
      request.onerror = () => reject(`${file.name} could not be sent. Is it a file, and does the server have disk space?`);
      request.send(file);
    });
  }

  async function upload(zone, files) {
    const { go, say, withParameter } = window.microdash;
    const { upload: role, limit, several } = zone.dataset;
    const total = files.reduce((sum, file) => sum + file.size, 0);
    if (files.length > 1 && !several) return say("This takes one file.", true);
    if (total > limit) {
      return say(`That is ${(total / 2 ** 30).toFixed(1)} GB, and the limit is ${limit / 2 ** 30} GB.`, true);
    }
    const page = location.pathname;
    const ids = [];
    let sent = 0;
    zone.classList.add("sending");
    try {
      for (const file of files) {
        ids.push(await put(file, (loaded) => zone.style.setProperty("--sent", `${(100 * (sent + loaded)) / total}%`)));
        sent += file.size;
      }
      if (location.pathname === page) go(withParameter(role, ids), "body");
      else say("The upload stopped short of importing, because you left the Data page. Choose the file again.", true);
    } catch (problem) {
      say(problem, true);
    } finally {
      zone.classList.remove("sending");
    }
  }

  const zoneOf = (event) => event.target.closest?.("[data-upload]");

  document.addEventListener("click", (event) => {
    const zone = zoneOf(event);
    if (!zone) return;
    const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: !!zone.dataset.several });
    chooser.onchange = () => upload(zone, [...chooser.files]);
    chooser.click();
  });

  // A file dropped beside the zone must not replace the page.
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    const files = [...event.dataTransfer.files];
    if (!files.length) return;
    event.preventDefault();
    if (zoneOf(event)) upload(zoneOf(event), files);
  });
})();
