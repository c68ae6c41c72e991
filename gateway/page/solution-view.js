// A solution: its verdict, answer, working and rivals.

import { button, element } from "./dom.js";
import { explain, words } from "./language.js";
import { looseEnds, markedQuestion, tie } from "./ties.js";
import { typeset, typesetStep } from "./typeset.js";

const MARKS = { solved: "✓", unsure: "?", refused: "×" };

/** Rounding never turns a doubt into 100%. */
export const percent = (share) => `${share < 1 ? Math.min(Math.round(share * 100), 99) : 100}%`;

export function summary({ status, answer, reason }) {
  return [`${words[status]}${answer && `: ${answer}`}.`, reason && explain(reason)].join(" ");
}

/** `onChoose` gets the expression of a candidate that the teacher says is right. */
export function solutionView(text, solution, { isAlone, onChoose }) {
  const { status, reason, quantities } = solution;
  const why = reason && element("p.reason", explain(reason));
  if (status === "refused") {
    const found = quantities.length > 0 && part(words.question, markedQuestion(text, quantities));
    return [element("div.outcome", verdict(solution, isAlone), why), found];
  }
  const ties = tie(solution.expression, quantities);
  const answer = element(
    "p.answer",
    element("span.answer-label", status === "solved" ? words.answer : words.bestGuess),
    element("strong", { id: "answer" }, typeset(solution.answer)),
  );
  const steps = solution.steps.map((step) => element("li", typesetStep(step)));
  const expression = element("p.expression", typeset(solution.expression, ties));
  return [
    element("div.outcome", verdict(solution, isAlone), answer, why),
    part(words.question, markedQuestion(text, quantities, ties.used)),
    part(words.expression, expression, looseEnds(quantities, ties), notation(solution.expression)),
    part(words.steps, element("ol.steps", steps)),
    status === "unsure" && candidates(solution, onChoose),
  ];
}

function verdict({ status, confidence }, isAlone) {
  const mark = element("span.mark", { "aria-hidden": "true" }, MARKS[status]);
  const notes = [
    status !== "refused" && confidence > 0 && words.confidence(percent(confidence)),
    isAlone && words.withoutRecalled,
  ];
  return element(
    "div.verdict",
    element("h2", { id: "verdict" }, mark, words[status]),
    element("span", notes.filter(Boolean).join(" · ")),
  );
}

function part(title, ...content) {
  return element("div.part", element("h3", title), element("div", content));
}

function notation(expression) {
  const notes = [...new Set(expression.match(/[a-z]+/g))].map((name) => element("span", words.notation[name]));
  return notes.length > 0 && element("p.loose-ends.quiet", notes);
}

function candidates({ alternatives, quantities }, onChoose) {
  const rows = alternatives.map(({ expression, answer, probability }) =>
    element(
      "li",
      typeset(expression, { tree: tie(expression, quantities).tree, answer }),
      element("span.quiet", percent(probability)),
      button(words.chooseCandidate, () => onChoose(expression)),
    ),
  );
  return rows.length > 0 && part(words.otherCandidates, element("ul.candidates", rows));
}
