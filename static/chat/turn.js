import { call } from "./api.js";
import { badge, isNotice, warning } from "./badge.js";
import { button, element, focusQuestion } from "./dom.js";
import { renderMarkdown } from "./markdown.js";
import { marker, placeOf } from "./passage.js";

const QUIET = { className: "quiet" };
const THANKS = "Thanks. This answer is now marked as wrong.";
const STAFF_READ_IT = "If staff wrote this answer, they will read your comment, and nothing else of this chat.";

/** One question and its answer. `actions` has `accept(offer)`, `choose(suggestion)`, `afresh()` and `retry()`. */
export class TurnView {
  #text = "";
  #progress = element("p", { className: "progress" }, "Thinking…");
  #answer = element("div", { className: "answer", dir: "auto" });

  constructor(question, actions) {
    this.actions = actions;
    const asked = element("p", { className: "asked", dir: "auto" }, question);
    this.node = element("article", { className: "turn" }, asked, this.#answer, this.#progress);
  }

  showProgress(message) {
    Object.assign(this.#progress, { textContent: message, hidden: false });
  }

  addText(piece) {
    this.#progress.hidden = true;
    renderMarkdown(this.#answer, (this.#text += piece));
  }

  fail(message) {
    const retry = button("Try again", this.actions.retry, QUIET);
    this.#progress.replaceWith(element("p", { className: "error", role: "alert" }, message, " ", retry));
  }

  finish(answer) {
    renderMarkdown(this.#answer, answer.answer, answer.citations);
    this.node.classList.toggle("notice", isNotice(answer.metadata));
    const parts = [sources(answer), this.#facts(answer), this.#suggestions(answer), this.#offer(answer)];
    this.#progress.replaceWith(...parts.filter(Boolean));
  }

  #facts(answer) {
    const { metadata } = answer;
    const actions = [...verdictButtons(answer), button("Answer afresh", this.actions.afresh, QUIET)];
    return element(
      "div",
      { className: "facts" },
      badge(metadata),
      metadata.needs_review && warning(metadata.uncited ? "Uncited" : "Under review"),
      answer.sources_changed && warning("A source has changed since"),
      !isNotice(metadata) && element("span", {}, ...actions),
    );
  }

  #suggestions({ suggestions, metadata }) {
    if (!suggestions.length) return null;
    const choices = suggestions.map((each) =>
      button(each.question, () => this.actions.choose(each) && card.remove(), { dir: "auto" }),
    );
    const heading = metadata.unanswered ? "Did you mean one of these?" : "From the FAQ:";
    const card = element("div", { className: "suggestions" }, element("p", { className: "muted" }, heading), ...choices);
    return card;
  }

  #offer({ offer }) {
    if (offer?.status !== "open" || !offer.documents.length) return null;
    const accept = () => this.actions.accept(offer) && card.remove();
    const decline = async () => {
      await call("POST", `offers/${offer.id}/decline`);
      card.replaceWith(element("p", { className: "muted" }, "Your documents stay unread."));
      focusQuestion();
    };
    const card = element(
      "div",
      { className: "offer" },
      element("p", {}, offer.prompt),
      button("Yes, please", accept, { className: "primary" }),
      button("No, thanks", decline),
    );
    return card;
  }
}

/** One chip for each page or section of a document, however many of its passages are cited. */
function sources({ citations }) {
  const places = Map.groupBy(citations, (cited) => `${cited.document_id} ${cited.page} ${cited.heading}`);
  const chips = [...places.values()].map((cited) => {
    const { path } = cited[0];
    const folders = path?.includes("/") ? [element("span", { className: "muted" }, ` ${path}`)] : [];
    return element("span", { className: "source" }, ...cited.map(marker), placeOf(cited[0], "p."), ...folders);
  });
  return chips.length > 0 && element("div", { className: "sources" }, ...chips);
}

function verdictButtons(answer) {
  const show = (verdict) => {
    helpful.ariaPressed = verdict === "accepted";
    wrong.ariaPressed = verdict === "wrong";
  };
  const give = async (verdict, details) => {
    show((await call("POST", `answers/${answer.id}/feedback`, { verdict, ...details })).verdict);
  };
  const helpful = button("Helpful", () => give("accepted"), QUIET);
  const wrong = button("Wrong", () => askWhatIsWrong(wrong, (details) => give("wrong", details)), QUIET);
  show(answer.verdict);
  return [helpful, wrong];
}

function askWhatIsWrong(opener, report) {
  const label = "What is wrong? (optional)";
  const comment = element("input", { type: "text", placeholder: label, ariaLabel: label, maxLength: 2000 });
  const question = element("input", { type: "checkbox" });
  const form = element(
    "form",
    { className: "correction" },
    comment,
    element("button", {}, "Report"),
    element("small", { className: "muted" }, STAFF_READ_IT),
    element("label", { className: "muted" }, question, " Show them my question too"),
  );
  const close = (...replacement) => {
    form.replaceWith(...replacement);
    opener.focus();
  };
  form.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  form.onsubmit = async (event) => {
    event.preventDefault();
    await report({ comment: comment.value, include_question: question.checked });
    close(element("p", { className: "correction muted", role: "status" }, THANKS));
  };
  opener.closest(".turn").querySelector(".correction")?.remove();
  opener.closest(".facts").after(form);
  comment.focus();
}
