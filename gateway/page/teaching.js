// "Wrong? Teach it": check an expression as it is typed, teach it, and undo that.

import { post } from "./api.js";
import { announce, byId, element, fill } from "./dom.js";
import { explain, tagFor, words } from "./language.js";
import { looseEnds, tie } from "./ties.js";
import { typeset } from "./typeset.js";

const TYPING_PAUSE_MS = 350;

export class Teaching {
  #problem = { text: "", quantities: [] };
  /** What the gateway made of the expression in the field: {problem}, {failure} or nothing yet. */
  #checked = {};
  #checking = new AbortController();
  #pause;
  /** Taught during this visit, oldest first. Undo takes back the last. */
  #lessons = [];
  #isWriting = false;
  #page;

  /** `page` has `solve(text)` and `fail(failure)`. */
  constructor(page) {
    this.#page = page;
    byId("expression").addEventListener("input", () => this.#checkAfter(TYPING_PAUSE_MS));
    byId("teach-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#write(() => this.#teach());
    });
    byId("undo").addEventListener("click", () => this.#write(() => this.#undo()));
  }

  get taughtIds() {
    return this.#lessons.map((lesson) => lesson.id);
  }

  /** The problem on show, which is the one taught even if the text box has changed since. */
  startOn(text, quantities) {
    if (text !== this.#problem.text) this.#close();
    this.#problem = { text, quantities };
  }

  propose(expression) {
    byId("teach").open = true;
    byId("expression").value = expression;
    byId("expression").focus();
    this.#checkAfter(0);
  }

  show() {
    const { problem, failure } = this.#checked;
    byId("expression").setAttribute("aria-invalid", Boolean(failure?.isAboutInput));
    fill(
      byId("checked"),
      problem && checkedView(problem, this.#problem.quantities),
      failure && element("p.wrong", explain(failure.message)),
    );
    const lesson = this.#lessons.at(-1);
    byId("lesson").hidden = !lesson;
    fill(byId("lesson-text"), lesson && lessonView(lesson));
  }

  #close() {
    byId("teach").open = false;
    byId("expression").value = "";
    this.#settle({});
  }

  /** Also drops any check under way, whose reply would be about an older expression. */
  #settle(checked) {
    clearTimeout(this.#pause);
    this.#checking.abort();
    this.#checked = checked;
    this.show();
  }

  #checkAfter(milliseconds) {
    this.#settle({});
    const request = { text: this.#problem.text, expression: byId("expression").value };
    if (!request.expression.trim()) return;
    const { signal } = (this.#checking = new AbortController());
    this.#pause = setTimeout(async () => {
      const checked = await post("check", request, signal).then(
        (problem) => ({ problem }),
        (failure) => ({ failure }),
      );
      if (!signal.aborted) this.#settle(checked);
    }, milliseconds);
  }

  /** One write at a time: a double click would teach twice, and Undo would then seem to do nothing. */
  async #write(change) {
    if (this.#isWriting) return;
    this.#isWriting = true;
    try {
      await change();
    } finally {
      this.#isWriting = false;
    }
  }

  async #teach() {
    const { text } = this.#problem;
    try {
      const stored = await post("remember", { text, expression: byId("expression").value });
      this.#lessons.push({ ...stored, text });
    } catch (failure) {
      return this.#settle({ failure });
    }
    this.#close();
    await this.#solveAgain(text, `${words.taught}.`);
  }

  async #undo() {
    const { id, replaced } = this.#lessons.at(-1);
    try {
      await (replaced ? post("remember", replaced) : post("forget", { id }));
    } catch (failure) {
      return this.#page.fail(failure);
    }
    this.#lessons.pop();
    this.show();
    await this.#solveAgain(this.#problem.text, words.undone);
  }

  async #solveAgain(text, news) {
    await this.#page.solve(text);
    announce(`${news} ${byId("announcement").textContent}`);
    // The control that had the focus has just been hidden.
    byId("solution").focus({ preventScroll: true });
    byId(this.#lessons.length ? "lesson" : "working").scrollIntoView({ block: "nearest" });
  }
}

function checkedView({ expression, answer }, quantities) {
  const ties = tie(expression, quantities);
  return [
    element("p.expression", typeset(expression, { tree: ties.tree, answer })),
    looseEnds(quantities, ties),
    element("p.right", words.checked),
  ];
}

function lessonView({ text, expression, answer, replaced }) {
  return [
    element("b", words.taught),
    element("span.lesson-problem", { lang: tagFor(text) }, text),
    typeset(expression, { answer }),
    replaced && element("span.quiet", words.replaced(replaced.expression)),
  ];
}
