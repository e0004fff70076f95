import { ArrowRight } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useSession } from "../api/session";
import type { Schema } from "../api/types";
import { useCheck, useSchema, useSuggestions } from "../api/workspace";
import { day, t } from "../text";
import { Loaded, Notice } from "../ui/states";
import { DropZone } from "../workspace/DropZone";
import { Problems, useSeesEveryFile } from "../workspace/Files";
import { startThread } from "./turns";

export function Welcome() {
  return (
    <div className="column welcome">
      <Loaded query={useSchema()} label={t("Reading the workspace…")}>
        {(schema) => <Invitation schema={schema} />}
      </Loaded>
    </div>
  );
}

function Invitation({ schema }: { schema: Schema }) {
  const empty = !schema.tables.length && !schema.documents.length;
  const [beganEmpty] = useState(empty); // A newcomer's first file is seldom the only one.
  const admin = useSession().data?.admin;
  const report = useCheck(useSeesEveryFile() && beganEmpty).data;
  return (
    <>
      <h2>{t(empty ? "Start with your own files" : "What would you like to know?")}</h2>
      <p className="lede">
        {t(
          empty
            ? "Add a spreadsheet or a policy, then ask about it in plain words."
            : "Every figure ties out to a query, and every rule to a quote.",
        )}
      </p>
      {beganEmpty && admin && <DropZone large={empty} />}
      {empty && !admin && (
        <Notice tone="info">{t("There is nothing here that you can see. Ask an administrator.")}</Notice>
      )}
      {report && <Problems problems={report.problems.filter((each) => !empty || each.severity === "error")} />}
      {!empty && (
        <>
          <Examples />
          <p className="scope">
            {[
              schema.tables.length &&
                t(schema.tables.length === 1 ? "1 table" : "{n} tables", { n: schema.tables.length }),
              schema.documents.length &&
                t(schema.documents.length === 1 ? "1 document" : "{n} documents", { n: schema.documents.length }),
              schema.tables.some((table) => table.time) && t("as of {day}", { day: day(schema.as_of) }),
            ].map((fact) => (fact ? `${fact} · ` : ""))}
            <Link href="/workspace">{t("See how they were read")}</Link>
          </p>
        </>
      )}
    </>
  );
}

function Examples() {
  return (
    <Loaded query={useSuggestions()}>
      {(questions) => (
        <ul className="examples" aria-label={t("Example questions")}>
          {questions.map((question) => (
            <li key={question}>
              <button type="button" className="card" onClick={() => startThread(question)}>
                {question}
                <ArrowRight />
              </button>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}
