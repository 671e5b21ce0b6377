// What the server sends, as far as the page reads it. server/api/openapi.json and docs/document.md define it.

/** One value per channel; null where the channel has none. */
type PerChannel = (number | null)[];
type ScanOptions = Record<string, string | number | boolean | (string | number)[]>;

/** An option, as the API describes it. */
interface OptionSchema {
  type: string | string[];
  items?: { type: string };
  title: string;
  description: string;
  enum?: string[];
  "x-hint"?: string;
  "x-common"?: boolean;
  "x-listing"?: boolean;
}

interface Advice { options: Record<string, ScanOptions[string] | null>; note: string }
interface Fault { detail: string; advice?: Advice[]; exclude?: string[] }

interface Spread { mean: PerChannel; std: PerChannel }
interface NamedSpread extends Spread { name: string }
interface Histogram { start: number[]; width: number[]; counts: number[][] }
interface RankedImage { path: string; value: number }
interface ImageSize { width: number; height: number; depth?: number; images: number }
interface Clipped { low: PerChannel; high: PerChannel }
interface Warning { kind: string; message: string; advice?: Advice[] }
interface UnitCounts { used: number; failed: number }
interface LabelClass { value: number | number[]; name?: string; pixels: number; images: number }
interface Series extends Partial<Spread> {
  role: string;
  place: string;
  channel?: string;
  images: number;
  kinds: string[];
  name?: string;
  patterns?: string[];
  input?: string | null;
  channels?: string[];
  count?: number[];
  scale?: number;
  classes?: LabelClass[];
  ignored?: LabelClass;
  missing_classes?: LabelClass[];
}
interface Copies {
  copies: number;
  kind?: "bytes" | "pixels" | "near";
  across_splits: boolean;
  across_classes?: boolean;
  paths: string[];
  splits?: (string | null)[];
}

interface Audit {
  sizes: {
    q: number[];
    width: number[];
    height: number[];
    depth?: number[];
    aspect_ratio: number[];
    distinct: number;
    common: ImageSize[];
    cells: ImageSize[];
  };
  darkest: RankedImage[];
  brightest: RankedImage[];
  flattest: RankedImage[];
  unusual: RankedImage[];
  blank?: { count: number; paths: string[] };
  duplicates: { sets: number; surplus: number; across_splits: number; list: Copies[] };
}

interface Numbers extends Spread {
  channels: string[];
  min: PerChannel;
  max: PerChannel;
  mean_of_image_stds: PerChannel;
  count: number[];
  scale: number;
  dtype: string;
}

interface Input extends Numbers { name: string; patterns: string[] }

/** What a document has even if no input was chosen. A stored one may lack `inputs`. */
interface Overview {
  summary: string;
  input: string | null;
  split: string | null;
  inputs?: Input[];
  images: UnitCounts & { skipped: number };
  series?: Series[];
  skipped_files?: { path: string; what: string }[];
  /** It is the read token's, which has no names of files. */
  redacted?: boolean;
  problems: { path: string; kind: string; message: string }[];
  warnings: Warning[];
  options: ScanOptions;
  dataset: { sources: string[]; fingerprint: string };
  audit?: Audit;
}

/** The document of one input. The browser has taken that name. */
interface Stats extends Overview, Numbers {
  groups?: Record<string, Spread & { images: { used: number } }>;
  histogram?: Histogram;
  quantiles?: { q: number[]; values: PerChannel[]; error?: number[] };
  covariance?: PerChannel[];
  sampling?: { note: string; mean_error: PerChannel; std_error: PerChannel };
}

interface Snippet { name: string; description: string; text?: string; warnings?: string[]; error?: string }

/** In the dataset's own nouns: "2 clips with 370 frames", and "clip". */
interface Words { counted: string; noun: string }

/** What is shown of one input and split. */
interface Shown extends Words {
  version: string;
  document: Stats;
  values: string;
  snippets: Snippet[];
  clipped?: Clipped;
  /** How far the other splits lie from the training split. */
  drift?: string;
}

interface Selected { input: string; split?: string | null }
interface Choice extends Selected {
  /** What differs from the view's own. A large view lacks it for some choices. */
  changes?: Partial<Omit<Shown, "document"> & { document: Partial<Stats> }>;
  error?: string;
}

interface View extends Words {
  version: string;
  counted_by_input: string[];
  document: Stats | (Overview & { channels: null });
  choices?: Choice[];
  /** Only in a report: data: URLs by path. */
  thumbnails?: Record<string, string>;
}

/** What a result can do only with its dataset or a server at hand. */
interface Live {
  /** In place of the sources. */
  title?: string;
  actions?: HTMLElement[];
  /** A button that downloads it. */
  manifest?: () => HTMLElement;
  thumbnail?: (path: string) => HTMLElement;
  /** A button that scans again with these options added. */
  rescan?: (label: string, options: Advice["options"]) => HTMLElement;
  /** The one to start with, in place of the document's. */
  choice?: Partial<Selected>;
  onChoose?: (choice: Selected) => void;
}

interface Job {
  id: string;
  status: "queued" | "running" | "done" | "failed" | "cancelled";
  sources: string[];
  options: ScanOptions;
  created: string;
  ended?: string;
  progress: { counted: string; bytes: number; total_bytes: number | null; seconds: number };
  error?: Fault;
  upload?: boolean;
  /** NAME or NAME@VERSION. */
  save?: string;
  saved?: SavedAs;
}
interface SavedAs { name: string; version: string }

interface Dataset { name: string; path: string; type: "folder" | "container" }
interface Listing { path: string; datasets: Dataset[]; unlisted: number; files: number }
/** What a dataset is found to hold without a scan. */
interface Contents { summary: string; warnings: Warning[] }
interface Comparison {
  channels: string[];
  shift: PerChannel;
  std_ratio: PerChannel;
  wasserstein?: PerChannel;
  /** Each channel's, if all inputs were compared. */
  inputs?: string[];
  warnings: string[];
}

interface SavedInput extends Spread { name: string; channels: string[] }
interface SavedVersion {
  name: string;
  version: string;
  time: string;
  fingerprint: string;
  counted: string;
  split: string | null;
  /** These three are null if there are several inputs, and none was chosen. */
  channels: string[] | null;
  mean: PerChannel | null;
  std: PerChannel | null;
  inputs: SavedInput[];
}

interface Verdict extends Comparison {
  images: number[];
  ok: boolean;
  failed: { message: string }[];
  /** These three are only of the new files. */
  failed_batches?: number;
  undecided?: boolean;
  files?: string[];
}
interface Watch {
  name: string;
  sources: string[];
  options: Job["options"];
  interval: number;
  gates: Record<string, number | boolean>;
  baseline: string | null;
  status: "waiting" | "ok" | "failed" | "error";
  checked: string | null;
  damaged: number;
  whole: Verdict | null;
  new: Verdict | null;
  error?: Fault;
}

/** What el() takes as content. A string is always text. */
type Child = Node | string | false | null | undefined;

/** One visit to an address. The signal fires on leaving, and from then on show() does nothing. */
interface Visit {
  query: URLSearchParams;
  signal: AbortSignal;
  show(title: string, ...content: Child[]): void;
}

// Debian's Chart.js comes without declarations.
interface ChartConfig { type: string; data: { labels?: string[]; datasets: object[] }; options: object }
interface ChartItem { raw: any; label: string; dataIndex: number; datasetIndex: number }
declare class Chart {
  static defaults: { color: string; borderColor: string; font: { family: string } };
  constructor(canvas: HTMLCanvasElement, config: ChartConfig);
  destroy(): void;
}
