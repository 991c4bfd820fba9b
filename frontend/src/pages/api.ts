import { csrfToken } from "../api/client";
import { byId } from "../ui/elements";

declare const SwaggerUIBundle: (options: object) => void;

interface System {
  React: { createElement: (component: unknown, props?: object, child?: unknown) => unknown };
  getComponent: (name: string, connected: boolean) => unknown;
}

/** The operations alone: the page has its own heading and landmarks, and its user is logged in. */
function embedded({ React, getComponent }: System): object {
  const labelled = (label: string) => (original: unknown) => (props: object) =>
    React.createElement(original, { ...props, "aria-label": label });
  return {
    components: {
      Embedded: () =>
        React.createElement(
          "div",
          { className: "swagger-ui" },
          React.createElement(getComponent("operations", true)),
        ),
      authorizeOperationBtn: () => null,
    },
    wrapComponents: { TextArea: labelled("Request body") },
  };
}

SwaggerUIBundle({
  domNode: byId("operations"),
  url: byId("operations").dataset.schema,
  layout: "Embedded",
  docExpansion: "none", // too many operations for one open list
  tagsSorter: "alpha",
  plugins: [embedded],
  requestInterceptor: (request: { headers: Record<string, string> }) => {
    request.headers["X-CSRFToken"] = csrfToken();
    return request;
  },
});
