import { useRole, useStatus } from "../api/queries";
import logo from "../shell/logo.svg";
import { href } from "../shell/route";
import { count } from "../ui/format";

export function Welcome() {
  const status = useStatus().data;
  const { isEditor } = useRole();
  return (
    <div className="state welcome">
      <img src={logo} alt="" width={44} height={44} />
      <h2>What would you like to know?</h2>
      <div className="state-text">
        {status &&
          (status.documents ? (
            <p>
              Answers come from the {count(status.documents, "document")} that you may read, and cite the sentence that
              they rest on. {!status.hasLlm && "No language model is set up, so they are quoted word for word."}
            </p>
          ) : (
            <>
              <p>There are no documents that you may read yet. You can attach a file to a question.</p>
              {isEditor && (
                <a className="button" href={href("documents")}>
                  Add documents
                </a>
              )}
            </>
          ))}
      </div>
    </div>
  );
}
