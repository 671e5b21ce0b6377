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
}

interface Advice { options: Record<string, ScanOptions[string] | null>; note: string }
interface Fault { detail: string; advice?: Advice[]; exclude?: string[] }

interface Spread { mean: PerChannel; std: PerChannel }
interface NamedSpread extends Spread { name: string }
interface Histogram { start: number[]; width: number[]; counts: number[][] }
interface RankedImage { path: string; value: number }
interface ImageSize { width: number; height: number; images: number }
interface Series { role: string; place: string; channel?: string; images: number; kinds: string[] }
interface Copies {
  copies: number;
  kind?: "bytes" | "pixels" | "near";
  across_splits: boolean;
  across_classes?: boolean;
  paths: string[];
}

interface Audit {
  sizes: {
    q: number[];
    width: number[];
    height: number[];
    aspect_ratio: number[];
    distinct: number;
    common: ImageSize[];
    cells: ImageSize[];
  };
  darkest: RankedImage[];
  brightest: RankedImage[];
  flattest: RankedImage[];
  unusual: RankedImage[];
  duplicates: { sets: number; surplus: number; across_splits: number; list: Copies[] };
  clipped: { low: PerChannel; high: PerChannel };
}

/** The document. The browser has taken that name. */
interface Stats extends Spread {
  channels: string[];
  min: PerChannel;
  max: PerChannel;
  mean_of_image_stds: PerChannel;
  count: number[];
  scale: number;
  dtype: string;
  images: { used: number; failed: number; skipped: number; kinds: Record<string, number> };
  series?: Series[];
  skipped_files?: { path: string; what: string }[];
  problems: { path: string; kind: string; message: string }[];
  warnings: { kind: string; message: string; advice?: Advice[] }[];
  options: ScanOptions;
  dataset: { sources: string[]; fingerprint: string };
  groups?: Record<string, Spread & { images: { used: number } }>;
  histogram?: Histogram;
  quantiles?: { q: number[]; values: PerChannel[]; error?: number[] };
  covariance?: PerChannel[];
  audit?: Audit;
  sampling?: { note: string; mean_error: PerChannel; std_error: PerChannel };
}

interface Snippet { name: string; description: string; text?: string; warnings?: string[]; error?: string }
interface View {
  version: string;
  document: Stats;
  values: string;
  snippets: Snippet[];
  /** Only in a report: data: URLs by path. */
  thumbnails?: Record<string, string>;
}

/** What a result can do only with its dataset or a server at hand. */
interface Live {
  actions?: HTMLElement[];
  thumbnail?: (path: string) => HTMLElement;
  /** A button that scans again with these options added. */
  rescan?: (label: string, options: Advice["options"]) => HTMLElement;
}

interface Job {
  id: string;
  status: "queued" | "running" | "done" | "failed" | "cancelled";
  sources: string[];
  options: ScanOptions;
  created: string;
  ended?: string;
  progress: { images: number; bytes: number; total_bytes: number | null; seconds: number };
  error?: Fault;
  upload?: boolean;
}

interface Dataset { name: string; path: string; type: "folder" | "container" }
interface Listing { path: string; datasets: Dataset[]; unlisted: number; images: number }
interface Comparison {
  channels: string[];
  shift: PerChannel;
  std_ratio: PerChannel;
  wasserstein?: PerChannel;
  warnings: string[];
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
