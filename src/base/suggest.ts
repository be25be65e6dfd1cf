const MOST_LISTED = 24;
const LONGEST_COMPARED = 64;

/** Edits that turn one word into another, where swapping two neighbours counts as one. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, column) => column)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(rows[i - 1][j] + 1, row[j - 1] + 1, rows[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) {
        row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
      }
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}

/** What follows "no policy named X.": `Did you mean "lru"? (fifo, lru, random)`, or the choices alone. */
export function suggest(word: string, choices: Iterable<string>): string {
  const names = [...new Set(choices)].toSorted();
  if (names.length === 0) return 'There are none';
  const listed = names.slice(0, MOST_LISTED).join(', ') + (names.length > MOST_LISTED ? ', ...' : '');
  const typed = word.slice(0, LONGEST_COMPARED).toLowerCase();
  const [nearest] = names
    .map((name) => ({ name, distance: editDistance(typed, name.slice(0, LONGEST_COMPARED).toLowerCase()) }))
    .filter(
      ({ name, distance }) =>
        distance <= Math.max(1, typed.length / 3) || (typed.length > 2 && name.toLowerCase().startsWith(typed)),
    )
    .toSorted((a, b) => a.distance - b.distance);
  return nearest ? `Did you mean "${nearest.name}"? (${listed})` : `Choose from: ${listed}`;
}
