import { call } from "./api.js";
import { isNotice, warning } from "./badge.js";
import { button, element, focusQuestion, submitting, wordsOf } from "./dom.js";
import { renderMarkdown } from "./markdown.js";
import { marker, placeOf } from "./passage.js";

const QUIET = { className: "quiet" };
const CHANGED = "A source has changed since";
const THANKS = "Thanks. This answer is now marked as wrong.";
// Past this, the process that was writing it must have died.
const LONGEST_ANSWER_MILLISECONDS = 5 * 60_000;
const STAFF_READ_IT = "If staff wrote this answer, they will read your comment, and nothing else of this chat.";

/**
 * One question and its answer. `actions` has `accept(offerId)`, `choose(suggestion)`, `afresh()` and `retry(offerId)`.
 * `look` has `badge(metadata)`, and may have `offersAfresh`, `contact()` and `isReadByStaff()`.
 */
export class TurnView {
  id = null;
  // The server may yet have more to say of it.
  isPending = false;
  #text = "";
  #turn = null;
  #progress = element("p", { className: "progress" }, "Thinking…");
  #answer = element("div", { className: "answer", dir: "auto" });
  #ending = element("div", {}, this.#progress);

  constructor(question, actions, look) {
    this.actions = actions;
    this.look = look;
    const asked = element("p", { className: "asked", dir: "auto" }, question);
    this.node = element("article", { className: "turn" }, asked, this.#answer, this.#ending);
  }

  showProgress(message) {
    Object.assign(this.#progress, { textContent: message, hidden: false });
  }

  addText(piece) {
    this.#progress.hidden = true;
    renderMarkdown(this.#answer, (this.#text += piece));
  }

  stop() {
    this.isPending = true;
    this.#end(this.#stopped());
  }

  fail(error) {
    this.#end(...this.#failure(error));
  }

  /** The turn as the server has it. It is drawn again only if that has changed, so the focus stays. */
  show(turn) {
    const isRecent = Date.now() - Date.parse(turn.created_at) < LONGEST_ANSWER_MILLISECONDS;
    this.id = turn.id;
    this.isPending = turn.status === "unanswered" && !turn.stopped && isRecent;
    if (this.isPending || (this.#turn && looksOf(this.#turn) === looksOf(turn))) return;
    this.#turn = turn;
    this.#draw(turn);
  }

  #draw(turn) {
    if (turn.answer || turn.status === "answered") renderMarkdown(this.#answer, turn.answer, turn.citations);
    if (turn.status === "answered") return this.#finish(turn);
    const changed = turn.sources_changed && element("p", {}, warning(CHANGED));
    if (turn.stopped) return this.#end(sources(turn), changed, this.#stopped());
    this.#end(sources(turn), changed, ...this.#failure(turn.error ?? { message: "This question has no answer." }));
  }

  #finish(answer) {
    this.node.classList.toggle("notice", isNotice(answer.metadata));
    const contact = answer.metadata.unanswered && this.look.contact?.();
    const correction = this.node.querySelector(".correction");
    this.#end(sources(answer), this.#facts(answer), correction, this.#suggestions(answer), this.#offer(answer), contact);
  }

  #end(...parts) {
    this.#ending.replaceChildren(...parts.filter(Boolean));
  }

  #retry() {
    return button("Try again", () => this.actions.retry(this.#turn?.accepted_offer_id), QUIET);
  }

  #stopped() {
    return this.node.querySelector(".stopped") ?? element("p", { className: "stopped muted" }, "Stopped. ", this.#retry());
  }

  #failure(error) {
    const className = error.isLimit || error.code === "rate_limited" ? "error limit" : "error";
    return [element("p", { className, role: "alert" }, ...wordsOf(error), " ", this.#retry()), this.look.contact?.()];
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
      answer.sources_changed && warning(CHANGED),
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
    if (offer?.status === "declined") return element("p", { className: "muted" }, "Your documents stay unread.");
    if (offer?.status !== "open" || !offer.documents.length) return null;
    const accept = () => this.actions.accept(offer.id) && card.remove();
    const decline = async () => {
      this.show({ ...this.#turn, offer: await call("POST", `offers/${offer.id}/decline`) });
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

/** All that can change in a turn once it has ended. */
function looksOf({ status, answer, citations, offer, sources_changed, verdict }) {
  const deleted = citations.map((cited) => cited.deleted);
  return JSON.stringify([status, answer, deleted, offer?.status, offer?.prompt, Boolean(sources_changed), verdict]);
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
    answer.verdict = (await call("POST", `answers/${answer.id}/feedback`, { verdict, ...details })).verdict;
    show(answer.verdict);
  };
  const helpful = button("Helpful", () => give("accepted"), QUIET);
  const wrong = button("Wrong", () => askWhatIsWrong(wrong, look, (details) => give("wrong", details)), QUIET);
  show(answer.verdict);
  return [helpful, wrong];
}

function askWhatIsWrong(opener, look, report) {
  const label = "What is wrong? (optional)";
  const comment = element("input", { type: "text", placeholder: label, ariaLabel: label });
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
  form.onsubmit = submitting(async () => {
    await report({ comment: comment.value, include_question: question.checked });
    const contact = look.contact?.();
    close(element("div", { className: "correction muted", role: "status" }, THANKS, contact));
  });
  opener.closest(".turn").querySelector(".correction")?.remove();
  opener.closest(".facts").after(form);
  comment.focus();
}
