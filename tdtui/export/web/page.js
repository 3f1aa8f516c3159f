// Shows the frames that tdtui drew. It computes no value, and sets all text as text.

const NARROWEST_CELL = 6; // Pixels. Below it, a phone gets the frames that were drawn for one.
const [stage, screen, controls, slider, place, back, play, next] =
  ["stage", "screen", "controls", "slider", "place", "back", "play", "next"].map((id) => document.getElementById(id));
const chapters = [...document.querySelectorAll("li button")];

const packed = Uint8Array.from(atob(document.getElementById("frames").textContent), (c) => c.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
const { steps, seconds, sizes } = await new Response(unpacked).json();
const last = steps.length - 1;

let at = 0;
let size = null;
let shownRows = [];
let timer = null;
let linked = false;

function rowOf(number) {
  const row = document.createElement("div");
  for (const [style, columns, text] of size.rows[number]) {
    const [ink, paper, bold] = size.styles[style];
    const span = row.appendChild(document.createElement("span"));
    span.textContent = text;
    span.style.cssText =
      `color:${ink};background:${paper};font-weight:${bold ? 700 : 400};width:calc(var(--cell)*${columns})`;
  }
  return row;
}

function draw() {
  size.frames[at].forEach((number, y) => {
    if (shownRows[y] !== number) screen.children[y].replaceWith(rowOf(number));
  });
  shownRows = size.frames[at];
  slider.value = at;
  place.value = steps[at] === null ? "a figure" : `step ${steps[at].toLocaleString("en")}`;
  slider.setAttribute("aria-valuetext", place.value);
  back.disabled = at === 0;
  next.disabled = at === last;
  play.textContent = timer === null ? "Play" : "Pause";
  const current = chapters.findLast((chapter) => chapter.dataset.start <= at);
  for (const chapter of chapters) chapter.setAttribute("aria-current", chapter === current);
  // A copied address opens this chapter.
  const link = current ? `#${chapters.indexOf(current) + 1}` : "#";
  if (link !== (location.hash || "#") && linked) history.replaceState(null, "", link);
}

function fit() {
  const width = stage.clientWidth;
  const chosen = sizes.find((each) => width / each.columns >= NARROWEST_CELL) ?? sizes.at(-1);
  if (chosen !== size) {
    size = chosen;
    shownRows = [];
    screen.replaceChildren(...size.frames[0].map(() => document.createElement("div")));
  }
  const below = controls.offsetTop > stage.offsetTop ? controls.offsetHeight : 0;
  const height = document.documentElement.clientHeight - below - 8;
  const cell = Math.min(width / size.columns, Math.max(height / size.frames[0].length / 2, 5));
  // Rows of whole device pixels meet without a seam.
  const halfPixel = 0.5 / devicePixelRatio;
  stage.style.setProperty("--cell", `${Math.floor(cell / halfPixel) * halfPixel}px`);
  draw();
}

function show(frame, playing = false) {
  clearTimeout(timer);
  at = Math.min(Math.max(frame, 0), last);
  timer = playing && at < last ? setTimeout(show, seconds[at] * 1000, at + 1, true) : null;
  draw();
}

function togglePlay() {
  if (timer !== null) show(at);
  else show(at === last ? 0 : at + 1, true);
}

function turn(by) {
  const frames = [0, ...chapters.map((chapter) => Number(chapter.dataset.frame))];
  show(by > 0 ? (frames.find((frame) => frame > at) ?? last) : (frames.findLast((frame) => frame < at) ?? 0));
}

// A link that ends in #3 opens the third chapter.
function followLink() {
  const chapter = chapters[Number(location.hash.slice(1)) - 1];
  if (chapter) show(Number(chapter.dataset.frame));
}

const commands = [
  [["ArrowRight", " ", "PageDown"], () => show(at + 1)],
  [["ArrowLeft", "b", "PageUp"], () => show(at - 1)],
  [[">", ".", "j"], () => turn(1)],
  [["<", ",", "k"], () => turn(-1)],
  [["Home"], () => show(0)],
  [["End"], () => show(last)],
  [["p"], togglePlay],
];
addEventListener("keydown", (event) => {
  const command = commands.find(([keys]) => keys.includes(event.key));
  if (command && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    command[1]();
  }
});
// Or space would also press the button that was last clicked.
addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
addEventListener("resize", fit);
addEventListener("hashchange", followLink);
back.onclick = () => show(at - 1);
next.onclick = () => show(at + 1);
play.onclick = togglePlay;
slider.oninput = () => show(slider.valueAsNumber);
for (const chapter of chapters) {
  chapter.onclick = () => {
    show(Number(chapter.dataset.frame));
    stage.scrollIntoView({ block: "nearest" });
  };
}

fit();
followLink();
linked = true;
