import { t } from "../text";
import { Button } from "./Button";
import { createStore } from "./store";

const TOAST_MS = 5000;

type Question = { title: string; detail: string; action: string; onYes: () => void };
const question = createStore<Question | null>(null);
const message = createStore<{ text: string } | null>(null);

/** Ask before something that cannot be undone. */
export const confirmFirst = question.set;

export function toast(text: string) {
  const shown = { text };
  message.set(shown);
  setTimeout(() => message.get() === shown && message.set(null), TOAST_MS);
}

export function Overlays() {
  const asked = question.use();
  const said = message.use();
  return (
    <>
      <div className="toasts" role="status">
        {said && <p>{said.text}</p>}
      </div>
      {asked && (
        <dialog
          className="confirm"
          aria-labelledby="confirm-title"
          ref={(dialog) => void (dialog?.open === false && dialog.showModal())}
          onClose={() => question.set(null)}
        >
          <form method="dialog">
            <h2 id="confirm-title">{asked.title}</h2>
            <p>{asked.detail}</p>
            <footer>
              <Button look="outline" type="submit">
                {t("Cancel")}
              </Button>
              <Button look="danger" type="submit" onClick={asked.onYes}>
                {asked.action}
              </Button>
            </footer>
          </form>
        </dialog>
      )}
    </>
  );
}
