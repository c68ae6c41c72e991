// Reads expressions in the one spelling that the gateway prints. It works nothing out.
//
// A node is {kind: "number", text, value}, {kind: "brackets" | "negative", inner},
// {kind: "call", name, operands} or {kind: an operator, left, right}. A value is [top, bottom] in BigInt.

const TOKEN = /\d+\(\d+\/\d+\)|\d+(?:\.\d+)?%?|[a-z]+|\S/g;

export const MIXED_NUMBER = /^(\d+)\((\d+)\/(\d+)\)$/;

export const isWhole = (node) => node.kind === "number" && /^\d+$/.test(node.text);

export const isSameValue = ([a, b], [c, d]) => a * d === c * b;

/** Of "3", "-0.5", "25%", "3/4" or "2(1/3)". */
export function valueOf(text) {
  const mixed = MIXED_NUMBER.exec(text)?.slice(1).map(BigInt);
  if (mixed) return [mixed[0] * mixed[2] + mixed[1], mixed[2]];
  if (text.includes("/")) return text.split("/").map(BigInt);
  const [whole, places = ""] = text.replace("%", "").split(".");
  return [BigInt(whole + places), 10n ** BigInt(places.length + (text.endsWith("%") ? 2 : 0))];
}

/** The tree, or null for anything else, such as the answer "3:4". */
export function parse(text) {
  const tokens = text.match(TOKEN) ?? [];
  const take = (...wanted) => wanted.includes(tokens[0]) && tokens.shift();
  const expect = (wanted) => {
    if (!take(wanted)) throw new SyntaxError(text);
  };

  function chain(operand, ...operators) {
    let left = operand();
    for (let kind; (kind = take(...operators)); ) left = { kind, left, right: operand() };
    return left;
  }
  const sum = () => chain(product, "+", "-");
  const product = () => chain(signed, "*", "/", "÷");

  function signed() {
    if (take("-")) return { kind: "negative", inner: signed() };
    const left = atom();
    return take("^") ? { kind: "^", left, right: signed() } : left;
  }

  function atom() {
    if (/^\d/.test(tokens[0])) return { kind: "number", value: valueOf(tokens[0]), text: tokens.shift() };
    const name = take("floor", "ceil", "mod", "gcd", "lcm");
    expect("(");
    const operands = [sum()];
    while (name && take(",")) operands.push(sum());
    expect(")");
    return name ? { kind: "call", name, operands } : { kind: "brackets", inner: operands[0] };
  }

  try {
    const tree = sum();
    return tokens.length ? null : tree;
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}
