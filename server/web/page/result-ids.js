// A result is a job's or a saved one. Its ID is the job's, or NAME@VERSION, and no job's ID has an @.

/**
 * @param {string} name
 * @param {string} version
 */
export function savedId(name, version) {
  return `${name}@${version}`;
}

/**
 * Nothing for a job's result.
 * @param {string} id
 */
export function savedAs(id) {
  const at = id.indexOf("@");
  return at < 0 ? undefined : { name: id.slice(0, at), version: id.slice(at + 1) };
}

/**
 * @param {string} id
 * @returns {{document: string, comparison: string}} Its routes in the API.
 */
export function routesOf(id) {
  const saved = savedAs(id);
  const parts = saved ? ["results", saved.name, saved.version] : ["jobs", id];
  const base = `v1/${parts.map(encodeURIComponent).join("/")}`;
  return { document: saved ? base : `${base}/result`, comparison: `${base}/comparison` };
}
