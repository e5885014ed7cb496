// Labels: a random sample with every result hidden, and apart from it those made while browsing.

const [AT_RANDOM, BROWSED] = ["at random", "while browsing"];
const STORED = "askagain-labels:";
const LONGEST_CELL = 300;

// Each label is stored by itself, so that two tabs cannot overwrite each other's.
class LabelStore {
  constructor(parts, onChange) {
    this.onChange = onChange;
    this.given = new Map();
    for (const { labelling } of parts) {
      for (const [id, label] of Object.entries(labelling.given)) {
        const key = LabelStore.key(labelling, id);
        if (this.given.get(key)?.[1] !== AT_RANDOM) this.given.set(key, label);
      }
    }
    this.made = new Map(this.attempt(() => Object.entries(localStorage)));
    addEventListener("storage", ({ key, newValue }) => {
      if (newValue) this.made.set(key, newValue);
      onChange();
    });
  }

  static key = (labelling, id) => `${STORED}${labelling.stamp}:${id}`;

  attempt(use) {
    try {
      return use();
    } catch {
      byId("unstored").hidden = false;
    }
  }

  // A stored label gives way once the study's own file says something new of its item.
  get(labelling, id) {
    const key = LabelStore.key(labelling, id);
    const [made, given] = [JSON.parse(this.made.get(key) ?? "null"), this.given.get(key) ?? []];
    const [label, chosen] = made?.over === given.join() ? [made.label, made.chosen] : given;
    return label ? { label, chosen } : {};
  }

  set(labelling, id, label, chosen, tell = true) {
    const key = LabelStore.key(labelling, id);
    const value = JSON.stringify({ label, chosen, over: (this.given.get(key) ?? []).join() });
    this.made.set(key, value);
    this.attempt(() => localStorage.setItem(key, value));
    if (tell) this.onChange();
  }

  // How many from the top of the random order have been labelled there.
  sampled(labelling) {
    const open = labelling.order.findIndex((id) => this.get(labelling, id).chosen !== AT_RANDOM);
    return open < 0 ? labelling.order.length : open;
  }
}

// Some spreadsheets split at a semicolon or a tab too, where a formula could then begin.
function csvCell(text) {
  const line = [...text.replace(/\s+/g, " ").replaceAll(";", ",").trim()].slice(0, LONGEST_CELL).join("");
  return `"${line.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
}

function labelsFile({ owner, stamp }, rows) {
  const lines = rows.map(({ entry, label, chosen }) =>
    [entry.id, label, chosen, entry.where, entry.subject, plain(entry.text), stamp].map(csvCell).join());
  const text = ["item_id,label,chosen,place,question,answer,askagain_labels", ...lines, ""].join("\r\n");
  // Named for its content: a browser would number a second file, and the command name the first.
  const hash = [...text].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 1679609, 0);
  const name = `labels-${owner.replace(/[^\w-]+/g, "_").slice(0, 40)}-${rows.length}-${hash.toString(36)}.csv`;
  return new File(["\ufeff", text], name, { type: "text/csv" });
}

// The rows of a saved file by its headers, also once a spreadsheet has saved it with semicolons.
function csvRows(text) {
  const [rows, mark] = [[[]], /^.*;/.test(text) ? ";" : ","];
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"|([^${mark}\\r\\n]*))(${mark}|\\r?\\n|$)`, "g");
  for (const [, quoted, bare, end] of text.matchAll(cell)) {
    rows.at(-1).push((quoted ?? bare).trim());
    if (end.endsWith("\n")) rows.push([]);
  }
  const [header, ...rest] = rows.filter((row) => row.some(Boolean));
  return rest.map((row) => Object.fromEntries(row.map((value, at) => [header[at], value])));
}

// All of the file or none of it. Returns what to tell the person.
function loadLabels(name, text, parts, store, known) {
  const labellings = new Map(parts.map(({ labelling }) => [labelling.stamp, labelling]));
  const rows = csvRows(text);
  if (!rows.length || rows.some((row) => !labellings.has(row.askagain_labels))) {
    return `${name} was not saved from this page, so nothing was loaded.`;
  }
  const odd = rows.find(({ label, chosen }) => !known.includes(label) || ![AT_RANDOM, BROWSED].includes(chosen));
  if (odd) return `${name}, ${odd.item_id}: write one of ${known.join(", ")} under label, and keep chosen as it was. Nothing was loaded.`;
  const fresh = rows.filter((row) => {
    const { label, chosen } = store.get(labellings.get(row.askagain_labels), row.item_id);
    return !label || (chosen === BROWSED && row.chosen === AT_RANDOM);
  });
  fresh.forEach((row) => store.set(labellings.get(row.askagain_labels), row.item_id, row.label, row.chosen, false));
  store.onChange();
  return `${name}: loaded ${number(fresh.length)} of ${number(rows.length)}. Labels that this page already had are kept.`;
}

// The line that counts one file's labels, saves them, and then says what to run.
function savingPanel(parts, store) {
  const { labelling } = parts[0];
  const entries = new Map(parts.flatMap((part) => part.entries.map((entry) => [entry.id, entry])));
  const ids = [...new Set([...parts.flatMap((part) => part.labelling.order), ...entries.keys()])];
  const panel = byId("saving-panel").content.firstElementChild.cloneNode(true);
  const next = panel.querySelector(".next-step");
  const fill = (name, text) =>
    panel.querySelectorAll(`[data-fill="${name}"]`).forEach((node) => { node.textContent = text; });
  let [rows, saved] = [[], null];

  function update() {
    rows = ids.map((id) => ({ entry: entries.get(id), ...store.get(labelling, id) })).filter(({ label }) => label);
    const sampled = rows.filter(({ chosen }) => chosen === AT_RANDOM).length;
    fill("counts", `${number(sampled)} labelled ${AT_RANDOM}, ${number(rows.length - sampled)} ${BROWSED}`);
    panel.hidden = !rows.length;
    panel.classList.toggle("unsampled", !sampled);
    next.hidden = saved !== state();
  }

  const state = () => rows.map(({ entry, label, chosen }) => entry.id + label + chosen).join();

  panel.querySelector("button").addEventListener("click", () => {
    const file = labelsFile(labelling, rows);
    Object.assign(element("a"), { href: URL.createObjectURL(file), download: file.name }).click();
    fill("file", file.name);
    saved = state();
    update();
  });
  panel.addEventListener("input", ({ target }) => fill(target.name, target.value));
  addEventListener("beforeunload", (event) => {
    if (!byId("unstored").hidden && rows.length && next.hidden) event.preventDefault();
  });
  fill("owner", labelling.owner);
  byId("saving").append(panel);
  return update;
}

async function showCard(entry) {
  const card = element("div", "",
    entry.subject && written("p", "question", entry.subject),
    written("p", "answer verbatim", plain(entry.text)));
  byId("card").replaceChildren(card);
  const { facts, beside } = await detailsOf(entry);
  const ofKind = (wanted) => factList([...facts, ...beside].filter(({ kind }) => kind === wanted)
    .map(({ term, text }) => ({ term, text: plain(text) })), "texts");
  const evidence = ofKind("labeller");
  card.append(element("div", "", ofKind("given"),
    evidence && element("details", "", element("summary", "", "What the automatic labeller found"), evidence)));
}

function startSample(parts, store) {
  const [dialog, choice] = [byId("sample"), byId("sample-of")];
  let [part, place] = [null, 0];

  function go(to) {
    const { labelling, entries } = part;
    const sampled = store.sampled(labelling);
    place = Math.max(0, Math.min(to, sampled));
    const id = labelling.order[place];
    const { label, chosen } = store.get(labelling, id);
    for (const button of dialog.querySelectorAll("[data-label]")) {
      button.disabled = !id;
      button.ariaPressed = chosen === AT_RANDOM && label === button.dataset.label;
    }
    [byId("earlier").disabled, byId("later").disabled] = [!place, place === sampled];
    byId("progress").textContent = id ? `Number ${number(place + 1)}` : "All are labelled";
    if (id) showCard(entries.find((entry) => entry.id === id));
    else byId("card").replaceChildren();
    byId("card").scrollTo(0, 0);
    byId("card").focus();
  }

  function open() {
    part = parts[choice.value];
    history.replaceState(null, "", `#sample-${choice.value}`);
    byId("card").before(byId("saving"));
    dialog.showModal();
    go(Infinity);
  }

  dialog.querySelectorAll("[data-label]").forEach((button) => button.addEventListener("click", () => {
    const isNew = place === store.sampled(part.labelling);
    store.set(part.labelling, part.labelling.order[place], button.dataset.label, AT_RANDOM);
    go(isNew ? Infinity : place + 1);
  }));
  byId("earlier").addEventListener("click", () => go(place - 1));
  byId("later").addEventListener("click", () => go(place + 1));
  dialog.addEventListener("keydown", (event) => {
    // A key that is held down would label answers that nobody has read.
    if (event.repeat || event.target.matches("select")) return;
    [...dialog.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === keyOf(event))?.click();
  });
  byId("leave").addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => {
    history.replaceState(null, "", location.pathname);
    byId("labelling").append(byId("saving"));
    byId("start").focus();
  });
  byId("start").addEventListener("click", open);

  parts.forEach(({ labelling }, at) => {
    if (labelling.order.length) choice.add(new Option(labelling.name, at, false, location.hash === `#sample-${at}`));
  });
  [choice.hidden, byId("start").disabled] = [choice.length < 2, !choice.length];
  if (choice.length && location.hash === `#sample-${choice.value}`) open();
}

// Returns what the list needs to show and to set an entry's label.
function startLabelling(parts) {
  const buttons = [...byId("sample").querySelectorAll("[data-label]")];
  const updates = [];
  const refresh = () => {
    updates.forEach((update) => update());
    document.querySelectorAll(".yours").forEach((node) => node.update());
  };
  const store = new LabelStore(parts, refresh);
  for (const stamp of new Set(parts.map(({ labelling }) => labelling.stamp))) {
    updates.push(savingPanel(parts.filter(({ labelling }) => labelling.stamp === stamp), store));
  }
  refresh();
  startSample(parts, store);
  byId("load").addEventListener("click", () => byId("saved-file").click());
  byId("saved-file").addEventListener("change", async ({ target }) => {
    const [[file], known] = [target.files, buttons.map(({ dataset }) => dataset.label)];
    const textContent = loadLabels(file.name, await file.text(), parts, store, known);
    Object.assign(byId("loaded"), { textContent, hidden: false });
    target.value = "";
  });

  const of = (entry) => store.get(entry.part.labelling, entry.id);
  const word = (entry) => buttons.find(({ dataset }) => dataset.label === of(entry).label)?.dataset.word ?? "none";

  function live(node, update) {
    node.classList.add("yours");
    update();
    return Object.assign(node, { update });
  }

  // With the score in sight, a label of the sample must not be changed.
  function press(entry, key) {
    const label = buttons.find(({ dataset }) => dataset.key === key)?.dataset.label;
    if (!label || of(entry).chosen === AT_RANDOM) return;
    store.set(entry.part.labelling, entry.id, label === of(entry).label ? null : label, BROWSED);
  }

  function badge(entry) {
    const node = element("small");
    return live(node, () => { node.textContent = of(entry).label ? `you: ${word(entry)}` : ""; });
  }

  function controls(entry) {
    const own = buttons.map((button) => button.cloneNode(true));
    own.forEach((button) => button.addEventListener("click", () => press(entry, button.dataset.key)));
    const locked = element("small", "", "Labelled in the random sample. Change it there.");
    return live(element("div", "choices", ...own, locked), () => {
      const { label, chosen } = of(entry);
      locked.hidden = chosen !== AT_RANDOM;
      own.forEach((button) =>
        Object.assign(button, { disabled: !locked.hidden, ariaPressed: button.dataset.label === label }));
    });
  }

  return { word, press, badge, controls };
}
