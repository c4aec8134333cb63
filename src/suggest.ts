import { distance } from "fastest-levenshtein";

function folded(word: string): string {
  return word
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

/** Edits between two words. Two neighbouring letters swapped count as one. */
function typos(word: string, candidate: string): number {
  const edits = distance(word, candidate);
  const letters = (text: string): string => [...text].sort().join("");
  return edits === 2 && letters(word) === letters(candidate) ? 1 : edits;
}

/** The candidate that `word` was probably meant to be, whatever its case or separators. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = folded(word);
  const scored = [...candidates].flatMap((candidate) => {
    const known = folded(candidate);
    const edits = typos(typed, known);
    const shorter = Math.min(typed.length, known.length);
    const isTypo = edits <= Math.floor(Math.max(typed.length, known.length) / 3);
    const isCutShort = shorter >= 3 && (known.startsWith(typed) || typed.startsWith(known));
    return isTypo || isCutShort ? [{ candidate, edits }] : [];
  });
  return scored.sort((a, b) => a.edits - b.edits)[0]?.candidate;
}

/** The cause and the fix, where a candidate looks just like `word`. An accent can be one character or two. */
export function otherAccents(word: string, candidates: readonly string[]): string | undefined {
  const twin = candidates.find((other) => other !== word && other.normalize() === word.normalize());
  return twin && `Its accents are encoded in another way. Copy this spelling: "${twin}".`;
}
