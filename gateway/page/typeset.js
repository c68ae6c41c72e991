// Expressions set as mathematics. CSS does it rather than MathML, which needs a math font that many
// devices lack, and which cannot break a long line on a phone.

import { element } from "./dom.js";
import { MIXED_NUMBER, isWhole, parse } from "./expression.js";
import { words } from "./language.js";
import { chip } from "./ties.js";

const SIGNS = { "+": "+", "-": "−", "*": "×", "/": "÷", "÷": "÷" };
const ROUNDINGS = ["floor", "ceil"];

/** `tree` is the text's own, or one with its numbers tied. With an `answer`, the line ends "→ answer". */
export function typeset(text, { tree = parse(text), answer } = {}) {
  const parts = tree ? set(tree) : text;
  if (!answer) return math(text, parts);
  return math(`${text} → ${answer}`, [parts, row(sign("→"), element("b", setText(answer)))]);
}

/** A line such as "48/6 = 8", whose first side is an operation to do: 48 ÷ 6 rather than a fraction. */
export function typesetStep(step) {
  const [worked, ...rest] = step.split(/ ([=≈]) /);
  const tree = parse(worked);
  const first = tree?.kind === "/" && rest.length ? set({ ...tree, kind: "÷" }) : setText(worked);
  return math(step, [first, rest.map((part, index) => (index % 2 ? setText(part) : sign(part)))]);
}

function math(text, parts) {
  return element("span.math", { role: "math", "aria-label": spoken(text) }, parts);
}

const spoken = (text) => text.replace(/[-*]/g, (operator) => SIGNS[operator]);
const sign = (text) => element("span.sign", text);
const row = (...parts) => element("span.row", parts);
const bare = (node) => (node.kind === "brackets" ? node.inner : node);
const untied = (node) => (node.kind === "tied" ? node.inner : node);

function setText(text) {
  const tree = parse(text);
  return tree ? set(tree) : element("span", text);
}

function fraction(top, bottom) {
  return element("span.fraction", element("span.row.top", top), element("span.row.bottom", bottom));
}

/** Whether it has a fraction bar anywhere. */
function isTall(node) {
  if (node.kind === "number") return MIXED_NUMBER.test(node.text);
  const children = node.operands ?? [node.inner, node.left, node.right].filter(Boolean);
  return node.kind === "/" || children.some(isTall);
}

/** Bars are never stacked: a division with a fraction in it is written with ÷, as schools do. */
const isFraction = (node) => node.kind === "/" && !isTall(node.left) && !isTall(node.right);

function set(node) {
  const { kind, left, right, inner } = node;
  if (kind === "number") return setNumber(node.text);
  if (kind === "tied") return chip(node.place, set(inner));
  if (kind === "negative") return row("−", set(inner));
  if (kind === "brackets") return isFraction(untied(inner)) ? set(inner) : bracketed(node, set(inner));
  if (kind === "call") return setCall(node);
  if (kind === "^") return setPower(left, bare(right));
  if (isFraction(node)) return fraction(set(bare(left)), set(bare(right)));
  return [set(left), sign(SIGNS[kind]), set(right)];
}

function setNumber(text) {
  const [, whole, top, bottom] = MIXED_NUMBER.exec(text) ?? [];
  return whole ? row(whole, fraction(top, bottom)) : element("span.number", text);
}

function bracketed(node, parts) {
  return isTall(node) ? element("span.row.tall-brackets", parts) : row("(", parts, ")");
}

function setCall(node) {
  const operands = node.operands.map((operand, index) => [index > 0 && ",\u00a0", set(operand)]);
  const title = words.notation[node.name];
  if (ROUNDINGS.includes(node.name)) return element(`span.row.${node.name}`, { title }, operands);
  return row(node.name, bracketed(node, operands));
}

function setPower(base, exponent) {
  const { kind, left, right } = exponent;
  if (kind === "/" && isWhole(left) && isWhole(right) && left.text === "1" && right.text === "2") {
    return row("√", element("span.row.radicand", set(bare(base))));
  }
  const below = base.kind === "brackets" || isTall(base) ? bracketed(base, set(bare(base))) : set(base);
  return element("span.power", below, element("sup.row", set(exponent)));
}
