// Ties each number of an expression to the quantity of the question that it stands for.

import { element } from "./dom.js";
import { isSameValue, isWhole, parse, valueOf } from "./expression.js";
import { tagFor, words } from "./language.js";

const COLOURS = 6;
// Other quantities can equal a fraction by chance: 1/2 is not the question's 50%, if it has a 1 and a 2.
const FRACTION_WORDS = /[/⁄¼-¾⅐-⅞]|frac|分之|半|half|third|quarter|fifth|[a-z]ths?\b/i;

/**
 * `tree` has {kind: "tied", place, inner} around each number from the question, `used` holds those places,
 * and `added` lists the other numbers. Equal quantities are taken in the order in which they stand.
 */
export function tie(expression, quantities) {
  const values = quantities.map((quantity) => valueOf(quantity.value));
  const used = new Set();
  const added = new Set();
  const placesOf = (value) => [...values.keys()].filter((place) => isSameValue(values[place], value));

  function tied(inner, places) {
    if (!places.length) return null;
    const place = places.find((each) => !used.has(each)) ?? places[0];
    used.add(place);
    return { kind: "tied", place, inner };
  }

  function fractionPlaces(top, bottom) {
    const [sign, size] = top.kind === "negative" ? [-1n, top.inner] : [1n, top];
    if (!isWhole(size) || !isWhole(bottom)) return [];
    const numerator = sign * size.value[0];
    const places = placesOf([numerator, bottom.value[0]]);
    const hasBothParts = placesOf([numerator, 1n]).length && placesOf(bottom.value).length;
    const isWritten = (place) => FRACTION_WORDS.test(quantities[place].text);
    return places.filter((place) => isWritten(place) || (!hasBothParts && values[place][1] !== 1n));
  }

  function visit(node) {
    const { kind, left, right, inner, operands } = node;
    if (kind === "number") {
      const found = tied(node, placesOf(node.value));
      if (!found) added.add(node.text);
      return found ?? node;
    }
    if (kind === "negative" && inner.kind === "number") {
      const found = tied(node, placesOf([-inner.value[0], inner.value[1]]));
      if (found) return found;
    }
    if (kind === "/") {
      const found = tied(node, fractionPlaces(left, right));
      if (found) return found;
      // 120*3/4 parses as (120*3)/4, but its author meant the question's 3/4.
      if (left.kind === "*" && fractionPlaces(left.right, right).length) {
        return visit({ ...left, right: { kind, left: left.right, right } });
      }
    }
    if (inner) return { ...node, inner: visit(inner) };
    if (operands) return { ...node, operands: operands.map(visit) };
    return { ...node, left: visit(left), right: visit(right) };
  }

  const tree = parse(expression);
  return { tree: tree && visit(tree), used, added: [...added] };
}

/** A quantity has one colour and one letter wherever it appears, so that colour is not the only cue. */
export function chip(place, ...content) {
  const letter = String.fromCharCode(65 + (place % 26)) + "′".repeat(Math.floor(place / 26));
  return element(`span.quantity.colour-${place % COLOURS}`, { "data-letter": letter }, content);
}

/** The question with its quantities marked. With no `used`, there was no expression to use them. */
export function markedQuestion(text, quantities, used) {
  // The gateway counts code points, where a string's own indexes count UTF-16 units.
  const characters = Array.from(text);
  const between = (start, end) => characters.slice(start, end).join("");
  const parts = quantities.map(({ start, end }, place) => {
    const number = between(start, end);
    const before = between(quantities[place - 1]?.end ?? 0, start);
    if (!used || used.has(place)) return [before, chip(place, number)];
    return [before, element("span.quantity.unused", { title: words.unusedMark }, number)];
  });
  return element("p.question", { lang: tagFor(text) }, parts, between(quantities.at(-1)?.end ?? 0));
}

/** In words, the numbers that are on one side only. */
export function looseEnds(quantities, { used, added }) {
  const unused = quantities.filter((_, place) => !used.has(place)).map((quantity) => quantity.text);
  const notes = [
    unused.length && element("span.unused-note", words.unused(unused)),
    added.length && element("span", words.added(added)),
  ];
  return notes.some(Boolean) && element("p.loose-ends.quiet", notes);
}

/** Pointing at a quantity lights it up everywhere inside `area`. */
export function lightUpTies(area) {
  area.addEventListener("pointerover", (event) => {
    const letter = event.target.closest("[data-letter]")?.dataset.letter;
    for (const node of area.querySelectorAll("[data-letter]")) {
      node.classList.toggle("lit", node.dataset.letter === letter);
    }
  });
}
