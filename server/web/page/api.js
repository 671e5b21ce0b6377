// The server's routes. URLs are relative, so that the page works below a proxy's prefix.

import { messageOf } from "./actions.js";
import { routesOf } from "./result-ids.js";
import { authorization, renewToken } from "./token.js";

const FIRST_POLL_MS = 100;
const LONGEST_POLL_MS = 1000;
/** The server's words for a missing token are for those who write requests. */
const OWN_WORDS = new Map([[0, "the server cannot be reached"], [401, "this server needs its token"]]);

export class ApiError extends Error {
  /**
   * @param {number} status 0 if there was no answer.
   * @param {string} body
   */
  constructor(status, body = "") {
    const { detail, advice = [] } = problemIn(body);
    super(OWN_WORDS.get(status) || detail || `the server answered ${status}`);
    this.status = status;
    this.advice = advice;
  }
}

/**
 * @param {string} body
 * @returns {Partial<Fault>}
 */
function problemIn(body) {
  try {
    return { ...JSON.parse(body) };
  } catch (notJson) {
    return {}; // A proxy's own error page.
  }
}

/**
 * @param {unknown} error
 * @returns {Fault}
 */
export function faultOf(error) {
  return { detail: messageOf(error), advice: error instanceof ApiError ? error.advice : [] };
}

/** @param {ScanOptions} values A list repeats its name. */
export function queryOf(values) {
  const encode = encodeURIComponent;
  const pairs = Object.entries(values).flatMap(([name, all]) => [all].flat().map((one) => `${name}=${encode(one)}`));
  return pairs.join("&");
}

/**
 * Asks for the token for as long as the server refuses it.
 * @param {string} url
 * @param {RequestInit} settings
 * @returns {Promise<Response>}
 */
export async function request(url, settings = {}) {
  const credentials = authorization();
  const response = await fetch(url, { ...settings, headers: { ...settings.headers, ...credentials } }).catch(() => {
    throw new ApiError(0);
  });
  if (response.ok) return response;
  const body = await response.text();
  if (response.status === 401 && (await renewToken(credentials))) return request(url, settings);
  throw new ApiError(response.status, body);
}

/**
 * @param {string} url
 * @param {RequestInit} settings
 */
export async function requestJson(url, settings) {
  return (await request(url, settings)).json();
}

/**
 * @param {string} method
 * @param {string} url
 * @param {object} body
 * @param {AbortSignal} [signal]
 */
export function sendJson(method, url, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return requestJson(url, { method, headers, body: JSON.stringify(body), signal });
}

/** @param {string} id */
export function jobUrl(id) {
  return `v1/jobs/${encodeURIComponent(id)}`;
}

/** @type {(path: string, signal: AbortSignal) => Promise<Listing>} */
export const listDatasets = (path, signal) =>
  requestJson(["v1/datasets", ...path.split("/").filter(Boolean).map(encodeURIComponent)].join("/"), { signal });

/** @type {(signal: AbortSignal) => Promise<Record<string, OptionSchema>>} */
export const listOptions = async (signal) =>
  (await requestJson("openapi.json", { signal })).components.schemas.Options.properties;

/** @type {(signal: AbortSignal) => Promise<Job[]>} */
export const listJobs = async (signal) => (await requestJson("v1/jobs", { signal })).jobs;

/** @type {(id: string, signal: AbortSignal) => Promise<Job>} */
export const getJob = (id, signal) => requestJson(jobUrl(id), { signal });

/** @type {(id: string, signal: AbortSignal, choice?: ScanOptions) => Promise<View>} */
export const getView = (id, signal, choice = {}) =>
  requestJson(`${routesOf(id).document}?${queryOf({ format: "view", ...choice })}`, { signal });

/** @type {(first: string, second: string, choices: ScanOptions, signal: AbortSignal) => Promise<Comparison>} */
export const compareResults = (first, second, choices, signal) =>
  requestJson(`${routesOf(first).comparison}?${queryOf({ with: second, ...choices })}`, { signal });

/** @type {(id: string) => Promise<Job>} */
export const cancelJob = (id) => requestJson(jobUrl(id), { method: "DELETE" });

/** @type {(sources: string[], options: ScanOptions, save?: string) => Promise<Job>} */
export const createJob = (sources, options, save) =>
  sendJson("POST", "v1/jobs", { sources, options, save: save || undefined });

/** @type {(sources: string[], options: ScanOptions, signal: AbortSignal) => Promise<Contents>} */
export const getContents = (sources, options, signal) => sendJson("POST", "v1/listing", { sources, options }, signal);

/**
 * Asks again and again, also across a restart of the server, until `ask` gives something. An event stream would hold
 * one of the six connections that a browser opens to a server for all its tabs.
 * @template Answer
 * @param {AbortSignal} signal
 * @param {() => Promise<Answer | undefined>} ask
 * @param {() => void} onLost
 */
export async function poll(signal, ask, onLost) {
  for (let wait = FIRST_POLL_MS; ; wait = Math.min(wait * 1.5, LONGEST_POLL_MS)) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (signal.aborted) throw new ApiError(0);
    try {
      const answer = await ask();
      if (answer) return answer;
    } catch (error) {
      if (error instanceof ApiError && error.status >= 400 && error.status < 500) throw error;
      onLost();
    }
  }
}

/**
 * Scans a file while it is sent. Unlike fetch, XMLHttpRequest reports upload progress.
 * @param {File} file
 * @param {ScanOptions} options
 * @param {AbortSignal} signal
 * @param {(bytes: number) => void} onProgress
 * @returns {Promise<string>} The ID of the job as which the server keeps it, because it has a manifest.
 */
export async function uploadFile(file, options, signal, onProgress) {
  const credentials = authorization();
  const transfer = new XMLHttpRequest();
  transfer.open("POST", `v1/stats?${queryOf({ ...options, manifest: true, name: file.name })}`);
  for (const [name, value] of Object.entries({ "Content-Type": "application/octet-stream", ...credentials })) {
    transfer.setRequestHeader(name, value);
  }
  transfer.upload.addEventListener("progress", (event) => onProgress(event.loaded));
  signal.addEventListener("abort", () => transfer.abort());
  await new Promise((resolve) => {
    transfer.addEventListener("loadend", resolve);
    transfer.send(file);
  });
  const job = transfer.getResponseHeader("Pixstat-Job");
  if (transfer.status === 200 && job) return job;
  if (transfer.status === 401 && (await renewToken(credentials))) return uploadFile(file, options, signal, onProgress);
  throw new ApiError(transfer.status, transfer.responseText);
}
