// What the runtime gives an applet. Pictures are data URLs.

export interface Globals {
  submitToChat(prompt: string, imageData?: string): Promise<unknown>;
  promptAgent(message: string, imageData?: string): Promise<string>;
  captureApplet(): Promise<string>;
  captureCamera(): Promise<string>;
  saveState(value: unknown): Promise<void>;
  loadState(): Promise<any>;
  // Only the built-in applets that need these have them.
  listApplets(): Promise<any[]>;
  testApplet(slug: string, options?: { updateBaseline?: boolean }): Promise<any>;
  recognizeText(picture: string): Promise<{ text: string; isDoubtful: boolean } | null>;
  diffPictures(before: string, after: string, threshold?: number): Promise<any>;
}
