import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

const MARKUP = "/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/";

export default typescript.config(
  { ignores: ["src/api/schema.d.ts"] },
  typescript.configs.strict,
  hooks.configs.flat.recommended,
  {
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: `:matches(JSXIdentifier, Identifier)[name=${MARKUP}]`,
          message: "Cells, documents and a model's words are untrusted. Render them as text.",
        },
      ],
    },
  },
);
