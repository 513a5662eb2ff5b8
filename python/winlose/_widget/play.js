// Shows the view that Python sends, and sends back commands. It knows no rules.

const PAUSE = 550; // Milliseconds in which to see one's own move before the reply.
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
  <div class="wl-board"></div>
  <div aria-live="polite">
    <div class="wl-story"></div>
    <div class="wl-score"></div>
    <div><b class="wl-status"></b> <span class="wl-prompt"></span>
      <span class="wl-waiting">Waiting for Python…</span></div>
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

function render({ model, el }) {
  const root = element("div", "wl-play", "");
  root.innerHTML = SKELETON;
  root.dataset.lmSuppressShortcuts = "true"; // Or JupyterLab would take M and R for itself.
  el.append(root);
  const find = (selector) => root.querySelector(selector);
  const [board, list, input] = [".wl-board", ".wl-moves", "input"].map(find);
  const id = `wl-${Math.random().toString(36).slice(2)}`;
  let view, timer;
  let active = null;

  function send(command) {
    root.classList.add("wl-busy");
    model.send({ ...command, stamp: view.stamp });
  }

  function preview(index) {
    active = index;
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
    root.classList.remove("wl-busy");
    Object.assign(root.dataset, { state: view.state, stamp: view.stamp });
    for (const part of ["title", "story", "score", "status", "prompt"]) {
      find(`.wl-${part}`).textContent = view[part];
    }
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
    list.scrollTop = 0;
    reveal(view.hint);
    clearTimeout(timer);
    if (view.state === "solver") timer = setTimeout(() => send({ do: "reply" }), PAUSE);
  }

  root.addEventListener("pointermove", (event) => {
    const index = moveAt(event, board);
    board.classList.toggle("wl-pointing", index !== null);
    if ((index ?? view.hint) !== active) preview(index ?? view.hint);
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
    } else if (event.target !== input) {
      const index = moveAt(event, board);
      if (index !== null) send({ do: "move", index });
      list.focus({ preventScroll: true });
    }
  });

  function onKey({ key, target }) {
    const count = view.moves.length;
    if (target === input) {
      if (key !== "Enter") return false;
      if (view.state === "user" && input.value.trim()) send({ do: "type", text: input.value });
      list.focus({ preventScroll: true });
    } else if (KEYS[key.toLowerCase()]) {
      send({ do: KEYS[key.toLowerCase()] });
    } else if (ARROWS[key]) {
      list.focus({ preventScroll: true });
      const from = active ?? (ARROWS[key] > 0 ? -1 : 0);
      if (count) reveal((from + ARROWS[key] + count) % count);
    } else if (key === "Home" || key === "End") {
      if (count) reveal(key === "Home" ? 0 : count - 1);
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

  // A command that changes nothing is answered too, so that the wait for it ends.
  const settle = () => root.classList.remove("wl-busy");
  model.on("change:_view", show);
  model.on("msg:custom", settle);
  show();
  return () => {
    clearTimeout(timer);
    model.off("change:_view", show);
    model.off("msg:custom", settle);
  };
}

export default { render };
