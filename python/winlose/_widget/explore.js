// A table on a canvas. Python paints the cells that are in view, and tells of the one pointed at.

const TABLE = `
  <div class="wl-tools">
    <span class="wl-title"></span>
    <button data-zoom="2" aria-label="Zoom in">+</button>
    <button data-zoom="0.5" aria-label="Zoom out">−</button>
    <button data-zoom="0">Whole table</button>
  </div>
  <canvas tabindex="0" aria-label="The table: the arrow keys point, and Enter plays"></canvas>
  <div class="wl-key"></div>
  <div aria-live="polite"><b class="wl-cell"></b> <span class="wl-waiting"></span></div>
  <div class="wl-faint wl-usage">Point at a cell to see its moves, and click it to play from there.
    Drag to pan; zoom with the buttons, or with Ctrl and the wheel.</div>`;
const MARGIN = { left: 58, right: 14, top: 8, bottom: 42 };
const MARKS = { good: "#12b569", others: "#2f83c4" };
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

function swatch(words, colour, className = "") {
  const entry = element("span", "", words);
  entry.prepend(Object.assign(element("i", className, ""), { style: `background:${colour}` }));
  return entry;
}

function showTable({ model, el }) {
  const root = element("div", "wl-play wl-explore", "");
  root.innerHTML = TABLE;
  root.dataset.lmSuppressShortcuts = "true";
  el.append(root);
  const { title, shape, axes, key, good } = model.get("_table");
  const canvas = root.querySelector("canvas");
  root.querySelector(".wl-title").textContent = title;
  root.querySelector(".wl-key").append(
    ...key.map(([words, colour]) => swatch(words, colour)),
    swatch(good, MARKS.good, "wl-dot"),
    swatch("another move", MARKS.others, "wl-dot"),
  );
  // The lower left corner and the size of what is in view, in cells.
  let [corner, span] = [[0, 0], [...shape]];
  let box = [1, 1];
  let painted, pointed, cell, drag, stopPlay;

  // Of each kind of question only the latest waits, so that a slow kernel builds no queue.
  const waiting = new Map();
  const kernel = connect(model, root, askNext);
  function ask(command) {
    waiting.set(command.do, command);
    if (!kernel.isBusy()) askNext();
  }
  function askNext() {
    const [next] = waiting.values();
    if (next && waiting.delete(next.do)) kernel.send(next);
  }

  const x = (i) => MARGIN.left + ((i - corner[0]) / span[0]) * box[0];
  const y = (j) => MARGIN.top + box[1] - ((j - corner[1]) / span[1]) * box[1];

  function placeOf(event) {
    const { left, top } = canvas.getBoundingClientRect();
    const across = (event.clientX - left - MARGIN.left) / box[0];
    const up = 1 - (event.clientY - top - MARGIN.top) / box[1];
    if (Math.min(across, up) < 0 || Math.max(across, up) >= 1) return null;
    return [corner[0] + across * span[0], corner[1] + up * span[1]];
  }

  function drawAxes(pen) {
    pen.fillStyle = getComputedStyle(root).color;
    pen.textAlign = "center";
    pen.fillText(axes[0], MARGIN.left + box[0] / 2, MARGIN.top + box[1] + 33);
    let free = 0;
    for (const [i, text] of painted.ticks[0]) {
      const [at, half] = [x(i + 0.5), pen.measureText(text).width / 2];
      if (at - half < free || at < MARGIN.left || at > MARGIN.left + box[0]) continue;
      pen.fillText(text, at, MARGIN.top + box[1] + 13);
      free = at + half + 8;
    }
    if (axes.length < 2) return;
    pen.textAlign = "right";
    for (const [j, text] of painted.ticks[1]) {
      const at = y(j + 0.5);
      if (at > MARGIN.top && at < MARGIN.top + box[1]) pen.fillText(text, MARGIN.left - 6, at, 38);
    }
    pen.save();
    pen.rotate(-Math.PI / 2);
    pen.textAlign = "center";
    pen.fillText(axes[1], -MARGIN.top - box[1] / 2, 7);
    pen.restore();
  }

  function drawCells(pen, side) {
    const [left, bottom, right, top] = painted.ends;
    pen.imageSmoothingEnabled = false;
    pen.drawImage(painted.image, x(left), y(top), x(right) - x(left), y(bottom) - y(top));
    if (side < 7) return;
    pen.fillStyle = "#ffffff70";
    for (let i = left; i <= right; i++) pen.fillRect(x(i), y(top), 0.7, y(bottom) - y(top));
    for (let j = bottom; j <= top; j++) pen.fillRect(x(left), y(j), x(right) - x(left), 0.7);
    pen.textAlign = "center";
    painted.numbers.forEach((column, i) =>
      column.forEach((text, j) => {
        if (pen.measureText(text).width > side - 2 || side < 14) return;
        const at = 4 * (i + (top - bottom - 1 - j) * painted.size[0]);
        const [red, green] = painted.pixels.subarray(at, at + 2);
        pen.fillStyle = 0.35 * red + 0.65 * green < 115 ? "white" : "#1a1a1a";
        pen.fillText(text, x(left + i + 0.5), y(bottom + j + 0.5));
      }),
    );
  }

  function drawMoves(pen, side) {
    const isKnown = pointed && String(pointed.cell) === String(cell);
    const isRing = painted.numbers.length > 0 && side >= 14; // A dot would hide the number.
    for (const [kind, least, share] of isKnown ? [["others", 1.5, 0.3], ["good", 5, 0.38]] : []) {
      const radius = isRing ? 0.45 * side : Math.max(least, Math.min(share * side, 2.5 * least + 4));
      Object.assign(pen, { fillStyle: MARKS[kind], lineWidth: isRing ? 2.5 : 1 });
      pen.strokeStyle = isRing ? MARKS[kind] : "white";
      for (const [i, j] of pointed[kind]) {
        pen.beginPath();
        pen.arc(x(i + 0.5), y(j + 0.5), radius, 0, 2 * Math.PI);
        if (!isRing) pen.fill();
        if (radius > 2) pen.stroke();
      }
    }
    const [width, height] = [0, 1].map((axis) => Math.max(box[axis] / span[axis], 7));
    for (const [colour, weight] of [["white", 4], ["#111", 2]]) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: weight });
      pen.strokeRect(x(cell[0] + 0.5) - width / 2, y(cell[1] + 0.5) - height / 2, width, height);
    }
  }

  function draw() {
    const [width, ratio] = [canvas.clientWidth, window.devicePixelRatio || 1];
    const across = Math.max(width - MARGIN.left - MARGIN.right, 1);
    const tall = axes.length < 2 ? 44 : across * Math.min(Math.max(shape[1] / shape[0], 0.4), 1);
    box = [across, tall];
    const height = Math.round(tall + MARGIN.top + MARGIN.bottom);
    Object.assign(canvas, { width: width * ratio, height: height * ratio });
    canvas.style.height = `${height}px`;
    if (!painted) return;
    const pen = canvas.getContext("2d");
    pen.scale(ratio, ratio);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
    drawAxes(pen);
    pen.beginPath();
    pen.rect(MARGIN.left, MARGIN.top, ...box);
    pen.clip();
    const side = Math.min(box[0] / span[0], box[1] / span[1]);
    drawCells(pen, side);
    if (cell) drawMoves(pen, side);
  }

  function look(at, size) {
    span = size;
    corner = at.map((first, axis) => Math.max(0, Math.min(first, shape[axis] - span[axis])));
    draw();
    const far = corner.map((first, axis) => Math.ceil(first + span[axis]));
    ask({ do: "window", ends: [...corner.map(Math.floor), ...far], pixels: Math.round(box[0]) });
  }

  function zoom(factor, around = corner.map((first, axis) => first + span[axis] / 2)) {
    const longest = Math.max(...shape);
    const now = Math.max(...span) / longest;
    const share = factor ? Math.min(1, Math.max(now / factor, 6 / longest)) : 1;
    const size = shape.map((length) => Math.max(length * share, Math.min(length, 6)));
    look(around.map((at, axis) => at - ((at - corner[axis]) * size[axis]) / span[axis]), size);
  }

  function pointAt(place) {
    const next = place.map((at, axis) => Math.max(0, Math.min(Math.floor(at), shape[axis] - 1)));
    if (String(next) === String(cell)) return;
    cell = next;
    draw();
    ask({ do: "point", cell });
  }

  function receive(message, buffers) {
    if (message.window) {
      const { buffer, byteOffset, byteLength } = buffers[0];
      const pixels = new Uint8ClampedArray(buffer, byteOffset, byteLength);
      const image = new OffscreenCanvas(...message.window.size);
      image.getContext("2d").putImageData(new ImageData(pixels, image.width), 0, 0);
      painted = { ...message.window, image, pixels };
      root.dataset.ends = painted.ends;
    } else if (message.point) {
      pointed = message.point;
      root.querySelector(".wl-cell").textContent = pointed.words;
    }
    draw();
  }

  canvas.addEventListener("pointerdown", (event) => {
    drag = { x: event.clientX, y: event.clientY, corner, hasMoved: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const by = drag && [drag.x - event.clientX, event.clientY - drag.y];
    if (drag && (drag.hasMoved ||= Math.hypot(...by) > 4)) {
      look(drag.corner.map((first, axis) => first + (by[axis] / box[axis]) * span[axis]), span);
    } else if (placeOf(event)) {
      pointAt(placeOf(event));
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (drag && !drag.hasMoved && placeOf(event)) {
      pointAt(placeOf(event));
      ask({ do: "start", cell });
    }
    drag = null;
  });
  canvas.addEventListener("pointercancel", () => (drag = null));
  canvas.addEventListener("wheel", (event) => {
    if (!(event.ctrlKey || event.metaKey) || !placeOf(event)) return;
    event.preventDefault();
    zoom(event.deltaY < 0 ? 1.25 : 0.8, placeOf(event));
  });
  canvas.addEventListener("keydown", (event) => {
    const [step, factor] = [STEPS[event.key], { "+": 2, "=": 2, "-": 0.5 }[event.key]];
    if (step) {
      pointAt(cell ? cell.map((at, axis) => at + step[axis]) : corner.map(Math.ceil));
      const within = (at, axis) => Math.min(at, Math.max(corner[axis], at + 1 - span[axis]));
      look(cell.map(within), span);
    } else if (factor) {
      zoom(factor, cell?.map((at) => at + 0.5));
    } else if (event.key === "Enter" && cell) {
      ask({ do: "start", cell });
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  });
  for (const button of root.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => zoom(Number(button.dataset.zoom)));
  }

  function offerPlay() {
    if (!stopPlay && model.get("_view").stamp) stopPlay = showPlay({ model, el });
  }
  const resizing = new ResizeObserver(() => look(corner, span));
  resizing.observe(root.querySelector(".wl-tools"));
  model.on("msg:custom", receive);
  model.on("change:_view", offerPlay);
  offerPlay();
  return () => {
    resizing.disconnect();
    model.off("msg:custom", receive);
    model.off("change:_view", offerPlay);
    kernel.close();
    stopPlay?.();
  };
}
