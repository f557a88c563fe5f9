// Files go to the server as one plain stream. Dash's own upload would hold each in memory several times over.
(() => {
  const { go, say, settings, withParameter } = window.microdash;

  // Several go as a line that lists their paths and sizes, and then their contents.
  function put(files, onProgress) {
    const isOne = files.length === 1 && !files[0].path.includes("/");
    const listed = `${JSON.stringify(files.map(({ path, file }) => [path, file.size]))}\n`;
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("PUT", `${settings().prefix}upload?${new URLSearchParams(isOne ? { name: files[0].path } : {})}`);
      request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
      request.onload = () => (request.status === 200 ? resolve(JSON.parse(request.response)) : reject(request.response));
      request.onerror = () => reject("The upload failed. Is the server running, and does it have disk space?");
      request.send(isOne ? files[0].file : new Blob([listed, ...files.map(({ file }) => file)]));
    });
  }

  async function upload(zone, found) {
    const { upload: role, limit, skip } = zone.dataset;
    if (!skip && found.length !== 1) return say("This takes one file.", true);
    const files = found.filter(({ path }) => !(skip && path.includes("/") && new RegExp(skip, "i").test(path)));
    const total = files.reduce((sum, { file }) => sum + file.size, 0);
    if (!files.length) return say("That folder has no file of values.", true);
    if (total > limit) {
      return say(`That is ${(total / 2 ** 30).toFixed(1)} GB, and the limit is ${limit / 2 ** 30} GB.`, true);
    }
    const page = location.pathname;
    zone.classList.add("sending");
    try {
      const id = await put(files, (share) => zone.style.setProperty("--sent", `${100 * share}%`));
      if (location.pathname === page) go(withParameter(role, id), "body");
      else say("The upload was not used, because you left its page. Choose the file again.", true);
    } catch (problem) {
      say(problem, true);
    } finally {
      zone.classList.remove("sending");
    }
  }

  const awaited = (call) => new Promise((resolve, reject) => call(resolve, reject));

  async function filesIn(entry) {
    if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await awaited(entry.file.bind(entry)) }];
    const [reader, files] = [entry.createReader(), []];
    for (let some; (some = await awaited(reader.readEntries.bind(reader))).length; ) {
      files.push(...(await Promise.all(some.map(filesIn))).flat());
    }
    return files;
  }

  const loose = (files) => [...files].map((file) => ({ path: file.name, file }));
  const zoneOf = (event) => event.target.closest?.("[data-upload]");

  document.addEventListener("click", (event) => {
    const zone = zoneOf(event);
    if (!zone) return;
    const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: !!zone.dataset.skip });
    chooser.onchange = () => upload(zone, loose(chooser.files));
    chooser.click();
  });

  // A file dropped beside the zone must not replace the page.
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", async (event) => {
    const [zone, { files, items }] = [zoneOf(event), event.dataTransfer];
    if (!files.length) return;
    event.preventDefault();
    const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    const hasFolders = entries.some((entry) => entry.isDirectory);
    if (zone) upload(zone, hasFolders ? (await Promise.all(entries.map(filesIn))).flat() : loose(files));
  });
})();
