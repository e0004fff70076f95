import { t } from "../text";

export const MAX_TITLE_CHARS = 200;

type Props = { title: string; onRename: (title: string) => void; onDone: (byKeyboard: boolean) => void };

/** Edits a title in place. Enter or leaving keeps it, and Escape does not. */
export function TitleField({ title, onRename, onDone }: Props) {
  return (
    <input
      autoFocus
      aria-label={t("Title")}
      defaultValue={title}
      maxLength={MAX_TITLE_CHARS}
      onFocus={(event) => event.target.select()}
      onBlur={({ target, relatedTarget }) => {
        if (target.value.trim() && target.value.trim() !== title) onRename(target.value.trim());
        onDone(!relatedTarget);
      }}
      onKeyDown={(event) => {
        if (event.key === "Escape") event.currentTarget.value = title;
        else if (event.key !== "Enter") return;
        event.preventDefault();
        event.currentTarget.blur();
      }}
    />
  );
}
