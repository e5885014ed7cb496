// The item view. Data reaches the page through text nodes only, never as markup.

const PAGE_SIZE = 25;
const ENDINGS = { length: "cut off", verdict: "stopped after its verdict", filtered: "blocked" };
const READINGS = new Set(["yes", "no", "refusal", "unreadable"]);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child));
  return node;
}

async function unpack(script) {
  const binary = atob(script.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const twoDecimals = (score) => (score === null ? "n/a" : score.toFixed(2));

const highest = (a, b) => (b.score ?? -1) - (a.score ?? -1);
const lowest = (a, b) => (a.score ?? 2) - (b.score ?? 2);

// Items with this label come first, then those with the other, each from its worst score on.
function mistakesFrom(label) {
  const place = (item) => (!item.counted || item.score === null ? 2 : item.label === label ? 0 : 1);
  return (a, b) => place(a) - place(b) || (place(a) < 2 && a.label === "grounded" ? lowest : highest)(a, b);
}

const ORDERS = {
  mistakes: mistakesFrom("hallucinated"),
  doubted: mistakesFrom("grounded"),
  highest,
  lowest,
};

async function loadItems() {
  const cells = await Promise.all([...document.querySelectorAll(".item-index")].map(unpack));
  return cells.flatMap((cell, number) =>
    cell.items.map((item, place) =>
      Object.assign(item, {
        cell,
        chunk: `replies-${number}-${Math.floor(place / cell.chunkSize)}`,
        placeInChunk: place % cell.chunkSize,
      }),
    ),
  );
}

// One chunk is kept, which is all that a search in the items' own order needs.
let lastChunk = { id: null };
async function repliesOf(item) {
  if (lastChunk.id !== item.chunk) lastChunk = { id: item.chunk, data: unpack(byId(item.chunk)) };
  return (await lastChunk.data)[item.placeInChunk];
}

function factList(item) {
  const facts = [
    ["Subject", item.subject],
    ["Whole reply", item.reply],
    ["Label", item.published && `${item.label} here, ${item.published} as published`],
    ["Evidence", item.evidence],
    ["Note", item.note],
    ["Counted", item.counted ? "" : "Left out of the rate and the AUCs."],
    ["Id", item.id],
  ];
  const shown = facts.filter(([, value]) => value);
  return element("dl", "item-facts", ...shown.flatMap(([term, value]) => [
    element("dt", "", term),
    element("dd", "verbatim", value),
  ]));
}

function scoreList(item) {
  const groups = new Map();
  item.cell.detectors.forEach(({ name, ids, group }, place) => {
    if (!groups.has(group)) groups.set(group, element("dd", "chips"));
    const value = element("b", "", twoDecimals(item.scores[place]));
    groups.get(group).append(element("span", "", `${name} `, element("code", "", ids.join(" = ")), " ", value));
  });
  const rows = [...groups].flatMap(([group, chips]) => [element("dt", "", group), chips]);
  return element("dl", "item-facts", ...rows);
}

// Each distinct reply once, in order of first appearance, with how often it was given.
function tally(replies) {
  const distinct = new Map();
  for (const reply of replies) {
    const key = JSON.stringify(reply);
    distinct.set(key, [reply, (distinct.get(key)?.[1] ?? 0) + 1]);
  }
  return [...distinct.values()];
}

function replyList(item, { query, question, offered, replies }) {
  const place = item.cell.detectors.findIndex(({ ids }) => ids.includes(query));
  const name = place < 0 ? "" : `${item.cell.detectors[place].name} `;
  const score = place < 0 ? "" : ` scores ${twoDecimals(item.scores[place])}`;
  const rows = tally(replies).map(([[text, reading, finish], times]) =>
    element("li", "reply",
      element("div", text ? "verbatim" : "quiet", text || "(empty reply)"),
      element("div", "reading",
        times > 1 && element("span", "times", `${times} ×`),
        reading && element("span", `tag ${READINGS.has(reading) ? reading : ""}`, reading),
        Object.hasOwn(ENDINGS, finish) && element("span", "quiet", ENDINGS[finish]))));
  const heading = element("h5", "", element("span", "", name, element("code", "", query), score),
    replies.some(([, reading]) => reading) && element("span", "quiet", "read as"));
  const asked = [["Asked", question], ["Answer offered", offered]].map(([term, text]) =>
    text && element("p", "asked", element("span", "quiet", term), element("span", "verbatim", text)));
  return element("div", "query", heading, ...asked, element("ol", "", ...rows));
}

function itemRow(item) {
  const summary = element("summary", "",
    element("span", "what",
      element("span", "item-text", item.text),
      element("small", "subject", item.subject),
      element("small", "", `${item.cell.model} on ${item.cell.task}`)),
    element("span", "item-label",
      element("span", `tag ${item.label}`, item.label),
      item.published && item.published !== item.label &&
        element("small", "", `published: ${item.published}`)),
    element("b", "item-score", twoDecimals(item.score)));
  summary.lastChild.title = item.cell.ranking ?? "";
  const row = element("details", "item", summary);
  row.addEventListener("toggle", async () => {
    const queries = (await repliesOf(item)).map((asked) => replyList(item, asked));
    if (!queries.length) queries.push(element("p", "quiet", "No replies were recorded."));
    row.append(element("div", "item-body", factList(item), scoreList(item), ...queries));
  }, { once: true });
  return row;
}

async function matches(item, words, inReplies) {
  item.searchable ??= fold([item.text, item.subject, item.evidence].join("\n"));
  // An id is random letters and digits, in which any short word may occur.
  const missing = words.filter((word) => word !== item.id && !item.searchable.includes(word));
  if (!missing.length || !inReplies) return !missing.length;
  const replies = (await repliesOf(item)).flatMap((asked) => asked.replies.map(([text]) => text));
  const said = fold(replies.join("\n"));
  return missing.every((word) => said.includes(word));
}

function startView(items) {
  let found = [];
  let latestSearch = 0;

  function showMore() {
    const list = byId("item-list");
    const shown = list.childElementCount;
    const rows = found.slice(shown, shown + PAGE_SIZE).map(itemRow);
    list.append(...rows);
    byId("more").hidden = list.childElementCount >= found.length;
    return rows[0];
  }

  async function search() {
    const thisSearch = ++latestSearch;
    const words = fold(byId("search").value).split(/\s+/).filter(Boolean);
    const [model, task, label] = ["model", "task", "label"].map((id) => byId(id).value);
    const inReplies = byId("in-replies").checked;
    byId("found").textContent = "Searching…";
    const hits = [];
    for (const item of items) {
      if ((model && item.cell.model !== model) || (task && item.cell.task !== task)) continue;
      if (label && item.label !== label) continue;
      if (!words.length || (await matches(item, words, inReplies))) hits.push(item);
      if (thisSearch !== latestSearch) return;
    }
    found = hits.sort(ORDERS[byId("order").value]);
    byId("item-list").replaceChildren();
    showMore();
    const [some, all] = [found.length, items.length].map((n) => n.toLocaleString("en"));
    byId("found").textContent = `${some} of ${all} items`;
    byId("clear").hidden = found.length > 0 || items.length === 0;
  }

  const controls = document.querySelector(".controls");
  controls.addEventListener("input", search);
  controls.addEventListener("submit", (event) => event.preventDefault());
  byId("more").addEventListener("click", () => showMore().querySelector("summary").focus());
  byId("clear").addEventListener("click", () => {
    controls.reset();
    byId("search").focus();
    search();
  });
  for (const link of document.querySelectorAll("a[data-item]")) {
    link.addEventListener("click", async () => {
      controls.reset();
      const { item, model, task } = link.dataset;
      [byId("search").value, byId("model").value, byId("task").value] = [item, model, task];
      await search();
      document.querySelector(".item").open = true;
    });
  }
  return search();
}

loadItems().then(startView).catch((error) => {
  byId("found").textContent = `The items could not be unpacked (${error}). Try a newer browser.`;
});
