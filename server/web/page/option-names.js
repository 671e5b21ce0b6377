// What the form calls each option, also where the server's messages name it.

/**
 * @typedef {object} Wording
 * @property {string} label
 * @property {string} [hint] What it is when left empty, or an example.
 * @property {[value: string, label: string][]} [choices]
 */

/**
 * In the form's order.
 * @type {Record<string, Wording>}
 */
export const WORDING = {
  histogram: { label: "Histograms" },
  audit: { label: "Audit: sizes, outliers and duplicates" },
  manifest: { label: "Manifest: a table with a row for each image" },
  group_by: { label: "Group by", choices: [["", "Nothing"], ["1", "Top folders"], ["2", "Two levels"]] },
  color: { label: "Channels", choices: [["", "Automatic"], ["rgb", "RGB"], ["gray", "Gray"], ["bands", "Every band"]] },
  resize: { label: "Resize first", hint: "e.g. 256" },
  crop: { label: "Then crop the centre", hint: "e.g. 224" },
  include: { label: "Include paths", hint: "one glob per line, e.g. train/*" },
  exclude: { label: "Exclude paths", hint: "one glob per line, e.g. test/*" },
  layout: { label: "Labels and channel files", choices: [["", "Automatic"], ["files", "Count every file"]] },
  channel_pattern: { label: "Channel in a file's name (regex)", hint: "e.g. _(dapi|gfp)\\." },
  scale: { label: "Divide values by", hint: "255 for 8 bits, else 1" },
  clip: { label: "Clip values to a range", hint: "e.g. -160,240" },
  nodata: { label: "Leave out the value", hint: "the file's nodata" },
  blend: { label: "Blend transparency over", hint: "e.g. white or #808080" },
  background: { label: "Leave out the background", hint: "e.g. 0" },
  sample: { label: "Images to sample", hint: "all" },
  seed: { label: "Seed of the sample", hint: "0" },
  frames: { label: "Frames of each video", hint: "all" },
  quantiles: { label: "Quantiles", hint: "e.g. 0.02,0.98" },
  key: { label: "Array, column or feature", hint: "e.g. images" },
  axes: { label: "Axes of arrays and TIFF pages", hint: "e.g. NCHW" },
  shape: { label: "Shape of a flat row or raw bytes", hint: "e.g. 3x32x32" },
  interpolation: { label: "Interpolation of the resize", hint: "bilinear" },
  list: { label: "List of files", hint: "e.g. ROOT/train.txt" },
  exclude_from: { label: "List of paths to exclude", hint: "e.g. ROOT/bad.txt" },
  mask: { label: "Folder of masks", hint: "e.g. ROOT/masks" },
  shard: { label: "Shard", hint: "e.g. 0/8" },
  foreground: { label: "Only pixels with a label above 0" },
  stored: { label: "Stored values, without slope and intercept" },
  channels_first: { label: "Arrays have their channels first" },
  exif: { label: "Turn images upright by their EXIF orientation" },
  covariance: { label: "Covariance of the channels" },
  strict: { label: "Fail if any image is left out" },
  refresh: { label: "Decode again, even if cached" },
};

/**
 * The server names an option as a flag or, if its value is wrong, at the start of the message.
 * @param {string} message
 * @returns {{text: string, names: string[]}} With labels for those options, and their names.
 */
export function inFormWords(message) {
  /** @type {string[]} */
  const names = [];
  const text = message.replace(/(?:^|(?<=\s))--([a-z][a-z-]*)|^([a-z_]+)(?= takes )/g, (whole, flag, plain) => {
    const name = (flag || plain).replaceAll("-", "_");
    if (!Object.keys(WORDING).includes(name)) return whole;
    names.push(name);
    return `“${WORDING[name].label}”`;
  });
  return { text, names };
}
