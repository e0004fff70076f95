import { Pencil, Pin as PinIcon, PinOff, RefreshCw } from "lucide-react";
import { useState } from "react";
import { AnswerView } from "../answer/AnswerView";
import { rerunPins, usePinAnswer, usePins, useRenamePin, useUnpin } from "../api/pins";
import type { Pin } from "../api/types";
import { Page } from "../shell/Page";
import { language, t } from "../text";
import { Button, IconButton } from "../ui/Button";
import { Contained, Empty, Loaded, Notice, Spinner } from "../ui/states";
import { TitleField } from "../ui/TitleField";
import "./board.css";

export function BoardPage() {
  const pins = usePins();
  const tools = !!pins.data?.length && (
    <Button look="outline" icon={RefreshCw} onClick={() => void rerunPins()}>
      {t("Run again")}
    </Button>
  );
  return (
    <Page title={t("Board")} tools={tools}>
      <div className="wide">
        <Loaded query={pins}>
          {(all) =>
            all.length ? (
              <div className="board">
                {all.map((pin) => (
                  <Tile key={pin.id} pin={pin} />
                ))}
              </div>
            ) : (
              <Empty icon={PinIcon} title={t("Nothing is pinned yet")}>
                <p>{t("Pin an answer, and its question is asked again of the latest data each time you come here.")}</p>
              </Empty>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

function Tile({ pin }: { pin: Pin }) {
  const run = usePinAnswer(pin);
  const unpin = useUnpin();
  const rename = useRenamePin(pin.id);
  const [editing, setEditing] = useState(false);
  const time = new Date(run.dataUpdatedAt).toLocaleTimeString(language.get(), { timeStyle: "short" });
  return (
    <article className="card tile stack" aria-busy={run.isFetching}>
      <header>
        {editing ? (
          <TitleField title={pin.title} onRename={rename.mutate} onDone={() => setEditing(false)} />
        ) : (
          <h2>{rename.isPending ? rename.variables : pin.title}</h2>
        )}
        {run.data && (run.isFetching ? <Spinner /> : <span className="muted">{t("Run at {time}", { time })}</span>)}
        <IconButton icon={Pencil} label={t("Rename")} onClick={() => setEditing(true)} />
        <IconButton icon={PinOff} label={t("Unpin")} onClick={() => unpin.mutate(pin.id)} />
      </header>
      {run.isRefetchError && (
        <Notice tone="warning" title={t("These figures are from the last run.")}>
          <p>{run.error.message}</p>
        </Notice>
      )}
      <Contained>
        <Loaded query={run}>{(answer) => <AnswerView answer={answer} brief />}</Loaded>
      </Contained>
    </article>
  );
}
