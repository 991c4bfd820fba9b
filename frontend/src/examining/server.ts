import { api, Refusal, withId } from "../api/client";
import type { components } from "../api/schema";
import type { Opinion } from "./opinion";
import type { Saved, Store } from "./saver";

type Schemas = components["schemas"];
type Reply = Schemas["Examination"] | Schemas["OwnVerification"];

export interface Start {
  id: string;
  user: string;
  isVerification: boolean;
  canEdit: boolean;
  saved: Saved;
}

export function storeOf({ id, isVerification }: Start): Store {
  const path = isVerification ? "/api/verifications/{id}/" : "/api/examinations/{id}/";
  return {
    read: async () => savedIn((await api.GET(path, withId(id))).data!),
    async write(version, content) {
      const body = { version, ...content } as Schemas["PatchedExaminationChangeRequest"];
      try {
        return savedIn((await api.PATCH(path, { ...withId(id), body })).data!);
      } catch (error) {
        if (error instanceof Refusal && error.status === 409) return null;
        throw error;
      }
    },
  };
}

export function sign({ id, isVerification }: Start, version: number, declared: string): Promise<unknown> {
  if (!isVerification) return api.POST("/api/examinations/{id}/sign/", { ...withId(id), body: { version } });
  return api.POST("/api/verifications/{id}/sign/", {
    ...withId(id),
    body: { version, prior_knowledge: declared },
  });
}

function savedIn(reply: Reply): Saved {
  const { version, worksheet, markers, conclusion, reasoning } = reply;
  const question = "question" in reply ? { question: reply.question } : {};
  return { version, content: { worksheet, markers, conclusion, reasoning, ...question } as Opinion };
}
