import { describeFailure, UNREACHABLE } from "../model/failures";
import { csrfToken } from "./client";

/** Adds a photo or a scan to a case. This is XMLHttpRequest because fetch cannot report an upload's progress. */
export function uploadPhoto(caseId: string, file: File, onProgress: (share: number) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/api/cases/${caseId}/exhibits/`);
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () =>
      reject(new Error(`${UNREACHABLE} A folder cannot be added; add the files in it.`));
    request.onload = () => {
      if (request.status === 201) resolve();
      else reject(new Error(describeFailure(request.status, request.responseText)));
    };
    const form = new FormData();
    form.append("file", file);
    request.send(form);
  });
}
