// Shows the view that Python sends, and sends back commands. It knows no rules.

const PAUSE = 550; // Milliseconds in which to see one's own move before the reply.
const PATIENCE = 1500; // Milliseconds after which an answer is late.
const LATE = "Waiting for Python… If the kernel was restarted, run the cells again.";
const GONE = "This widget's kernel is gone. Run the cells above it, and then this one.";
const MARK_ORDER = ["wins", "draws", "unknown", "loses"];
const REACH = 22; // How near to a groove the pointer must be.
const KEYS = { u: "undo", r: "restart", h: "hint", m: "marks" };
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

const SKELETON = `
  <div class="wl-tools">
    <span class="wl-title"></span>
    <span class="wl-starts" role="group" aria-label="Who starts">
      <button data-starts="user">You start</button><button data-starts="solver">Solver starts</button>
    </span>
    <button data-do="undo" title="Take back your move (U)">Undo</button>
    <button data-do="restart" title="Start again (R)">Restart</button>
    <button data-do="hint" title="Show a best move (H)">Hint</button>
    <button data-do="marks" title="Mark each move as winning or losing (M)">Mark moves</button>
  </div>
  <div class="wl-rules"></div>
  <details class="wl-source"><summary>The rule</summary><pre></pre></details>
  <div class="wl-board"></div>
  <div aria-live="polite">
    <div class="wl-story"></div>
    <div class="wl-score"></div>
    <div><b class="wl-status"></b> <span class="wl-prompt"></span>
      <span class="wl-waiting"></span></div>
    <div class="wl-notes"></div>
  </div>
  <div class="wl-moves" role="listbox" tabindex="0"
       aria-label="Moves: the arrow keys choose, and Enter plays"></div>
  <div class="wl-more">
    <span class="wl-pages">
      <button data-page="-1" aria-label="Earlier moves">‹</button> <span></span>
      <button data-page="1" aria-label="Later moves">›</button>
    </span>
    <input aria-label="Type a move" spellcheck="false" autocomplete="off">
  </div>`;

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function distance(point, line) {
  const [x1, y1, x2, y2] = ["x1", "y1", "x2", "y2"].map((name) => line[name].baseVal.value);
  const [dx, dy] = [x2 - x1, y2 - y1];
  const along = ((point.x - x1) * dx + (point.y - y1) * dy) / (dx * dx + dy * dy || 1);
  const t = Math.max(0, Math.min(1, along));
  return Math.hypot(point.x - x1 - t * dx, point.y - y1 - t * dy);
}

// The move under the pointer. Grooves are thin and cross, so the nearest one counts.
function moveAt(event, board) {
  const grooves = board.contains(event.target) ? board.querySelectorAll(".wl-groove") : [];
  let target = grooves.length ? null : event.target.closest("[data-move]");
  if (grooves.length) {
    const toBoard = grooves[0].getScreenCTM().inverse();
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(toBoard);
    let least = REACH;
    for (const groove of grooves) {
      const gap = distance(point, groove);
      if (gap < least) [least, target] = [gap, groove];
    }
  }
  return target ? Number(target.dataset.move) : null;
}

// Sends commands, and says in the widget when their answer is late or cannot come.
function connect(model, root, onDone = () => {}) {
  const note = root.querySelector(".wl-waiting");
  let timer;
  function settle(message) {
    if (message !== "done") return;
    clearTimeout(timer);
    note.textContent = "";
    root.classList.remove("wl-busy");
    onDone();
  }
  function lose() {
    clearTimeout(timer);
    note.textContent = GONE;
    root.classList.add("wl-gone-kernel");
  }
  function send(command) {
    if (root.classList.contains("wl-gone-kernel")) return;
    root.classList.add("wl-busy");
    clearTimeout(timer);
    timer = setTimeout(() => (note.textContent = LATE), PATIENCE);
    try {
      model.send(command);
    } catch {
      lose();
    }
  }
  const events = { "msg:custom": settle, comm_live_update: lose, "comm:close": lose };
  for (const [name, listener] of Object.entries(events)) model.on(name, listener);
  function close() {
    clearTimeout(timer);
    for (const [name, listener] of Object.entries(events)) model.off(name, listener);
  }
  return { send, close, isBusy: () => root.classList.contains("wl-busy") };
}

function showPlay({ model, el }) {
  const root = element("div", "wl-play", "");
  root.innerHTML = SKELETON;
  root.dataset.lmSuppressShortcuts = "true"; // Or JupyterLab would take M and R for itself.
  el.append(root);
  const find = (selector) => root.querySelector(selector);
  const [board, list, input] = [".wl-board", ".wl-moves", "input"].map(find);
  const id = `wl-${Math.random().toString(36).slice(2)}`;
  let view, timer;
  let active = null;

  // The places of the picture that were clicked, on the way to a move.
  let chosen = [];
  const kernel = connect(model, root);
  const send = (command) => kernel.send({ ...command, stamp: view.stamp });
  const places = () => board.querySelectorAll("[data-place]");
  const placeAt = (event) => Number(event.target.closest("[data-place]")?.dataset.place ?? NaN);

  function choose(clicked) {
    chosen = clicked;
    const open = fitting(view.ways, chosen);
    const marks = new Map();
    for (const { move, handles } of open) {
      for (const place of handles) marks.set(place, [...(marks.get(place) ?? []), view.moves[move].mark]);
    }
    for (const thing of places()) {
      const place = Number(thing.dataset.place);
      const mark = MARK_ORDER.find((each) => marks.get(place)?.includes(each));
      thing.classList.toggle("wl-chosen", chosen.includes(place));
      thing.classList.toggle("wl-next", chosen.length > 0 && marks.has(place));
      if (mark) thing.dataset.mark = mark;
      else delete thing.dataset.mark;
    }
    const left = new Set(movesOf(open));
    [...list.children].forEach((move, i) => {
      move.hidden = chosen.length ? !left.has(i) : i >= view.listed && i !== view.hint;
    });
    const again = chosen.length ? afterClick(view.ways, chosen, chosen.at(-1)).way : null;
    const more = open.some((way) => way.handles.length > chosen.length);
    const next = more ? "a marked place" : "a move in the list";
    find(".wl-prompt").textContent = !chosen.length
      ? view.prompt
      : again
        ? `Click it again for “${view.moves[again.move].name}”, or ${next}.`
        : `Now click ${next}.`;
  }

  function preview(index, way = view.ways.find((each) => each.move === index)) {
    active = index;
    for (const thing of places()) {
      const piece = way?.lit[thing.dataset.place];
      thing.classList.toggle("wl-lit", piece !== undefined);
      if (piece) thing.dataset.after = piece;
      else delete thing.dataset.after;
    }
    for (const part of board.querySelectorAll("[data-lit]")) {
      const [first, last] = part.dataset.lit.split(" ").map(Number);
      part.classList.toggle("wl-lit", index !== null && first <= index && index <= last);
    }
    [...list.children].forEach((move, i) => move.setAttribute("aria-selected", i === index));
    list.setAttribute("aria-activedescendant", index === null ? "" : `${id}-${index}`);
  }

  function reveal(index) {
    preview(index);
    const move = list.children[index];
    if (move) list.scrollTop = move.offsetTop - (list.clientHeight - move.offsetHeight) / 2;
  }

  function option({ name, mark, by }, index) {
    const move = element("div", name.includes("\n") ? "wl-move wl-grid" : "wl-move", name);
    Object.assign(move, { id: `${id}-${index}`, role: "option" });
    move.dataset.move = index;
    if (mark) move.append(element("span", "wl-verdict", by ? `${mark} by ${by}` : mark));
    return move;
  }

  function show() {
    view = model.get("_view");
    Object.assign(root.dataset, { state: view.state, stamp: view.stamp });
    for (const part of ["title", "story", "score", "status", "rules"]) {
      find(`.wl-${part}`).textContent = view[part];
    }
    find(".wl-source").hidden = !view.source;
    find(".wl-source pre").textContent = view.source;
    find(".wl-notes").replaceChildren(...view.notes.map((note) => element("div", "", note)));
    // The only markup from Python: the package writes it, and a user's picture is an <img>.
    board.innerHTML = view.board;
    list.replaceChildren(...view.moves.map(option));
    for (const part of root.querySelectorAll("[data-move]")) {
      const { mark } = view.moves[part.dataset.move];
      if (mark) part.dataset.mark = mark;
    }
    const enable = (selector, on) => find(selector).setAttribute("aria-disabled", !on);
    const press = (selector, on) => find(selector).setAttribute("aria-pressed", on);
    enable("[data-do=undo]", view.canUndo);
    enable("[data-do=hint]", view.state === "user");
    enable("[data-page='-1']", view.pages.previous);
    enable("[data-page='1']", view.pages.next);
    press("[data-do=marks]", view.marking);
    press("[data-starts=user]", view.userStarts);
    press("[data-starts=solver]", !view.userStarts);
    find(".wl-pages span").textContent = view.pages.text;
    find(".wl-more").hidden = !(view.pages.previous || view.pages.next);
    input.placeholder = view.placeholder;
    if (view.state !== "user") input.value = "";
    choose([]);
    list.scrollTop = 0;
    reveal(view.hint);
    clearTimeout(timer);
    if (view.state === "solver") timer = setTimeout(() => send({ do: "reply" }), PAUSE);
  }

  root.addEventListener("pointermove", (event) => {
    const click = afterClick(view.ways, chosen, placeAt(event));
    const index = click.way?.move ?? moveAt(event, board);
    board.classList.toggle("wl-pointing", index !== null || click.places?.length > 0);
    if (click.way) preview(index, click.way);
    else if ((index ?? view.hint) !== active) preview(index ?? view.hint);
  });
  root.addEventListener("pointerleave", () => preview(view.hint));

  root.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (button) {
      const { do: action, starts, page } = button.dataset;
      if (button.getAttribute("aria-disabled") === "true") return;
      if (action) send({ do: action });
      if (starts) send({ do: "restart", userStarts: starts === "user" });
      if (page) send({ do: "page", by: Number(page) });
    } else if (event.target !== input && !event.target.closest("details")) {
      const click = afterClick(view.ways, chosen, placeAt(event));
      const index = click.plays ? click.way.move : moveAt(event, board);
      if (index !== null) send({ do: "move", index });
      else choose(click.places);
      list.focus({ preventScroll: true });
    }
  });

  function onKey({ key, target }) {
    const shown = [...list.children].flatMap((move, i) => (move.hidden ? [] : [i]));
    const count = shown.length;
    if (target === input) {
      if (key !== "Enter") return false;
      if (view.state === "user" && input.value.trim()) send({ do: "type", text: input.value });
      list.focus({ preventScroll: true });
    } else if (KEYS[key.toLowerCase()]) {
      send({ do: KEYS[key.toLowerCase()] });
    } else if (ARROWS[key]) {
      list.focus({ preventScroll: true });
      const from = Math.max(shown.indexOf(active), ARROWS[key] > 0 ? -1 : 0);
      if (count) reveal(shown[(from + ARROWS[key] + count) % count]);
    } else if (key === "Home" || key === "End") {
      if (count) reveal(shown.at(key === "Home" ? 0 : -1));
    } else if (key === "Escape" && chosen.length) {
      choose([]);
    } else if (key === "PageUp" || key === "PageDown") {
      send({ do: "page", by: key === "PageUp" ? -1 : 1 });
    } else if ((key === "Enter" || key === " ") && target === list) {
      if (active !== null) send({ do: "move", index: active });
    } else {
      return false;
    }
    return true;
  }

  root.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (onKey(event)) event.preventDefault();
    event.stopPropagation();
  });

  model.on("change:_view", show);
  show();
  return () => {
    clearTimeout(timer);
    model.off("change:_view", show);
    kernel.close();
  };
}
