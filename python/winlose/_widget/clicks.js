// Choosing a move by clicks on a picture. Python sends the ways: each has a move, the places that
// are its handles, and perhaps a goal among them, which must be clicked.

const movesOf = (ways) => [...new Set(ways.map((way) => way.move))];
const fitting = (ways, places) =>
  ways.filter((way) => places.every((place) => way.handles.includes(place)));

// What a click on a place does after those chosen: `way` is played if `plays`, and else previewed.
function afterClick(ways, chosen, place) {
  const isRepeated = chosen.includes(place);
  let places = isRepeated ? chosen : [...chosen, place];
  if (!fitting(ways, places).length) places = [place];
  const open = fitting(ways, places);
  const ready = open.filter((way) => way.goal === null || places.includes(way.goal));
  const whole = ready.filter((way) => way.handles.length === places.length);
  if (isRepeated) {
    return movesOf(whole).length === 1 ? { plays: true, way: whole[0] } : { places: [] };
  }
  if (movesOf(open).length === 1 && ready.length) return { plays: true, way: ready[0] };
  return { places: open.length ? places : [], way: movesOf(whole).length === 1 ? whole[0] : null };
}
