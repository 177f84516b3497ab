// Every page works by plain forms. This adds dropping, progress and the charts.

const all = (selector) => document.querySelectorAll(selector);

function complain(text) {
  const problem = document.getElementById("problem");
  problem.textContent = text;
  problem.hidden = false;
  problem.scrollIntoView();
}

// The token has become a cookie, and should not stay in the history or be copied with the address.
if (new URLSearchParams(location.search).has("token")) history.replaceState(null, "", location.pathname);
document.getElementById(location.hash.slice(1))?.setAttribute("open", "");

for (const input of all("[data-sends]")) input.addEventListener("change", () => input.form.requestSubmit());
for (const select of all("[data-opens]")) select.addEventListener("change", () => location.assign(select.value));

let edited;
for (const form of all("[data-keeps]")) form.addEventListener("input", () => (edited = form));

/** Send a form only once epivane is known to be there, since a browser's error page would lose it. */
document.addEventListener("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  if (!(await fetch("/static/app.css", { cache: "no-store" }).then((reply) => reply.ok, () => false))) {
    form.ariaBusy = null;
    return complain(document.body.dataset.offline);
  }
  if ("saves" in form.dataset) return save(form).finally(() => (form.ariaBusy = null));
  // Settings that were typed but not saved go first. If they are refused, the page says why.
  if (edited && edited !== form) {
    const reply = await fetch(edited.action, { method: "POST", body: new FormData(edited), redirect: "manual" });
    if (reply.status >= 400) return edited.submit();
  }
  for (const heading of form.querySelectorAll("[data-busy]")) heading.textContent = heading.dataset.busy;
  form.submit();
});
// Back can bring a page out of the cache with its forms still busy.
addEventListener("pageshow", (event) => event.persisted && location.reload());

/** A file that takes a moment to make: the button stays busy until it is there. */
async function save(form) {
  const reply = await fetch(form.action, { method: "POST" });
  if (!reply.ok) return complain(new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("problem").textContent);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await reply.blob());
  link.download = decodeURIComponent(reply.headers.get("content-disposition").match(/(?:utf-8''|")([^"]+)/i)[1]);
  link.click();
}

const drop = document.querySelector("[data-drops]");
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  if (!drop || !event.dataTransfer.files.length) return;
  drop.elements.files.files = event.dataTransfer.files;
  drop.requestSubmit();
});

async function follow(section) {
  const state = await fetch(section.dataset.progress).then((reply) => (reply.status === 404 ? { next: "/" } : reply.json())).catch(() => null);
  // Going on to the result would cut off a form that is being sent.
  if (document.querySelector("form[aria-busy]")) return setTimeout(follow, 150, section);
  if (!state) return complain(document.body.dataset.offline);
  if (state.next) return location.replace(state.next);
  const bar = section.querySelector("progress");
  if (state.share > 0 && state.share < 1) bar.value = state.share;
  else bar.removeAttribute("value");
  const step = document.getElementById("step");
  if (state.label && step.textContent !== state.label) step.textContent = state.label;
  setTimeout(follow, 150, section);
}
for (const section of all("[data-progress]")) follow(section);

if (all(".chart").length) {
  await import("/static/vega.js");
  for (const figure of all(".chart")) {
    const options = { mode: "vega-lite", renderer: "svg", actions: false, defaultStyle: false };
    vegaEmbed(figure.querySelector(".canvas"), JSON.parse(figure.querySelector("script").textContent), options);
  }
}
