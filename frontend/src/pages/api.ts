import { csrfToken } from "../api/client";
import { byId } from "../ui/elements";

declare const SwaggerUIBundle: (options: object) => void;

const operations = byId("operations");
const nothing = () => null;

SwaggerUIBundle({
  domNode: operations,
  url: operations.dataset.schema,
  validatorUrl: null, // the default is an outside service
  defaultModelsExpandDepth: -1,
  // The page has its own heading, and its user is already logged in.
  plugins: [
    () => ({
      components: { InfoContainer: nothing, AuthorizeBtnContainer: nothing, authorizeOperationBtn: nothing },
    }),
  ],
  requestInterceptor: (request: { headers: Record<string, string> }) => {
    request.headers["X-CSRFToken"] = csrfToken();
    return request;
  },
});
