import { useState } from "react";
import { useSignIn } from "../api/session";
import { t } from "../text";
import { Button } from "../ui/Button";
import { Brand } from "./Brand";

export function SignIn() {
  const [key, setKey] = useState("");
  const signIn = useSignIn();
  return (
    <main className="gate">
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate(key.trim());
        }}
      >
        <Brand />
        <h1>{t("Sign in")}</h1>
        <p className="muted">{t("Enter the key that you were given for this workspace.")}</p>
        <label>
          {t("Access key")}
          <input
            autoFocus
            required
            type="password"
            autoComplete="current-password"
            aria-invalid={signIn.isError}
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
        </label>
        {signIn.error && (
          <p className="error-text" role="alert">
            {signIn.error.message}
          </p>
        )}
        <Button look="primary" type="submit" disabled={signIn.isPending}>
          {t("Sign in")}
        </Button>
      </form>
    </main>
  );
}
