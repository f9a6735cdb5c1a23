import { Lexer, type MarkedToken, type Token } from "marked";
import { Fragment, type ReactNode } from "react";

const MARKUP = /\*\*\S|`\S|(^|\s)\*\w[^*\n]*\*|^#{1,6} |^\|.*\|$|^\d+\. .*\n+\d+\. /m;

export const hasMarkup = (text: string) => MARKUP.test(text);

interface Props {
  text: string;
  /** Shows a run of plain words. */
  plain: (text: string) => ReactNode;
}

/** Emphasis, code, headings, lists and tables. All else, such as HTML, a link or an image, is shown as it was typed. */
export function Markdown({ text, plain }: Props) {
  const all = (tokens: Token[]): ReactNode =>
    tokens.map((token, index) => <Fragment key={index}>{one(token as MarkedToken)}</Fragment>);
  function one(token: MarkedToken): ReactNode {
    switch (token.type) {
      case "space":
      case "hr":
        return null;
      case "paragraph":
        return <p dir="auto">{all(token.tokens)}</p>;
      case "heading":
        return (
          <p dir="auto">
            <strong>{all(token.tokens)}</strong>
          </p>
        );
      case "blockquote":
        return <blockquote>{all(token.tokens)}</blockquote>;
      case "strong":
        return <strong>{all(token.tokens)}</strong>;
      case "em":
        return <em>{all(token.tokens)}</em>;
      case "codespan":
        return <code>{plain(token.text)}</code>;
      case "code":
        return <pre>{plain(token.text)}</pre>;
      case "br":
        return <br />;
      case "escape":
        return token.text;
      case "list": {
        const items = token.items.map((item, index) => <li key={index}>{all(item.tokens)}</li>);
        return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
      }
      case "table":
        return (
          <table>
            <tbody>
              {[token.header, ...token.rows].map((cells, row) => (
                <tr key={row}>
                  {cells.map((cell, column) =>
                    row ? <td key={column}>{all(cell.tokens)}</td> : <th key={column}>{all(cell.tokens)}</th>,
                  )}
                </tr>
              ))}
            </tbody>
          </table>
        );
      case "text":
        return token.tokens ? all(token.tokens) : plain(token.raw);
      default:
        return plain(token.raw);
    }
  }
  return all(Lexer.lex(text, { gfm: true, breaks: true }));
}
