import { call } from "./api.js";
import { isNotice, warning } from "./badge.js";
import { button, element, focusQuestion, reporting } from "./dom.js";
import { renderMarkdown } from "./markdown.js";
import { marker, placeOf } from "./passage.js";

const QUIET = { className: "quiet" };
const THANKS = "Thanks. This answer is now marked as wrong.";
const STAFF_READ_IT = "If staff wrote this answer, they will read your comment, and nothing else of this chat.";

/**
 * One question and its answer. `actions` has `accept(offer)`, `choose(suggestion)`, `afresh()` and `retry()`.
 * `look` has `badge(metadata)`, and may have `offersAfresh`, `contact()` and `isReadByStaff()`.
 */
export class TurnView {
  #text = "";
  #progress = element("p", { className: "progress" }, "Thinking…");
  #answer = element("div", { className: "answer", dir: "auto" });

  constructor(question, actions, look) {
    this.actions = actions;
    this.look = look;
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

  fail(message, { isLimit, name } = {}) {
    const retry = button("Try again", this.actions.retry, QUIET);
    const error = element("p", { className: isLimit ? "error limit" : "error", role: "alert" }, message, " ", retry);
    this.#progress.replaceWith(...[error, name !== "AbortError" && this.look.contact?.()].filter(Boolean));
  }

  finish(answer) {
    renderMarkdown(this.#answer, answer.answer, answer.citations);
    this.node.classList.toggle("notice", isNotice(answer.metadata));
    const contact = answer.metadata.unanswered && this.look.contact?.();
    const parts = [sources(answer), this.#facts(answer), this.#suggestions(answer), this.#offer(answer), contact];
    this.#progress.replaceWith(...parts.filter(Boolean));
  }

  #facts(answer) {
    const { metadata } = answer;
    const actions = verdictButtons(answer, this.look);
    if (this.look.offersAfresh) actions.push(button("Answer afresh", this.actions.afresh, QUIET));
    return element(
      "div",
      { className: "facts" },
      this.look.badge(metadata),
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
    const { path, library } = cited[0];
    const where = library || (path?.includes("/") && path);
    const note = where && element("span", { className: "muted" }, ` ${where}`);
    return element("span", { className: "source" }, ...cited.map(marker), placeOf(cited[0], "p."), note);
  });
  return chips.length > 0 && element("div", { className: "sources" }, ...chips);
}

function verdictButtons(answer, look) {
  const show = (verdict) => {
    helpful.ariaPressed = verdict === "accepted";
    wrong.ariaPressed = verdict === "wrong";
  };
  const give = async (verdict, details) => {
    show((await call("POST", `answers/${answer.id}/feedback`, { verdict, ...details })).verdict);
  };
  const helpful = button("Helpful", () => give("accepted"), QUIET);
  const wrong = button("Wrong", () => askWhatIsWrong(wrong, look, (details) => give("wrong", details)), QUIET);
  show(answer.verdict);
  return [helpful, wrong];
}

function askWhatIsWrong(opener, look, report) {
  const label = "What is wrong? (optional)";
  const comment = element("input", { type: "text", placeholder: label, ariaLabel: label, maxLength: 2000 });
  const isRead = Boolean(look.isReadByStaff?.());
  const question = element("input", { type: "checkbox", checked: isRead });
  const form = element(
    "form",
    { className: "correction" },
    comment,
    element("button", {}, "Report"),
    !isRead && element("small", { className: "muted" }, STAFF_READ_IT),
    !isRead && element("label", { className: "muted" }, question, " Show them my question too"),
  );
  const close = (...replacement) => {
    form.replaceWith(...replacement);
    opener.focus();
  };
  form.onkeydown = (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    close();
  };
  form.onsubmit = reporting(async (event) => {
    event.preventDefault();
    await report({ comment: comment.value, include_question: question.checked });
    const contact = look.contact?.();
    close(element("div", { className: "correction muted", role: "status" }, THANKS, contact));
  });
  opener.closest(".turn").querySelector(".correction")?.remove();
  opener.closest(".facts").after(form);
  comment.focus();
}
