//! Undoes a reply's `Content-Encoding`, a chunk at a time, for the proxy's own reading.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use brotli_decompressor::DecompressorWriter;
use flate2::write::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use foveal_core::lock;

/// A stream spends some 250 bytes on each token.
const MOST_MEGABYTES: usize = 64;
const BROTLI_BUFFER: usize = 4096;

type Writer = Box<dyn Write + Send>;

/// The output that is not yet taken, and the total length so far.
#[derive(Clone, Default)]
struct Output(Arc<Mutex<(Vec<u8>, usize)>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (waiting, total) = &mut *lock(&self.0);
        *total += bytes.len();
        if *total > MOST_MEGABYTES << 20 {
            return Err(io::Error::other(format!("it is over {MOST_MEGABYTES} MB")));
        }
        waiting.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Decompressor {
    encodings: Vec<String>,
    writer: Option<Writer>,
    plain: Output,
}

impl Decompressor {
    /// `encodings` are in the order in which they were applied.
    pub fn new(encodings: Vec<String>) -> Self {
        Self { encodings, writer: None, plain: Output::default() }
    }

    pub fn push(&mut self, chunk: &[u8]) -> io::Result<Vec<u8>> {
        let Some(&first) = chunk.first() else { return Ok(Vec::new()) };
        let writer = match self.writer.take() {
            Some(writer) => writer,
            None => (self.encodings.iter())
                .try_fold(Box::new(self.plain.clone()) as Writer, |inner, it| decoder(it, first, inner))?,
        };
        let writer = self.writer.insert(writer);
        writer.write_all(chunk)?;
        writer.flush()?;
        Ok(std::mem::take(&mut lock(&self.plain.0).0))
    }
}

fn decoder(encoding: &str, first_byte: u8, inner: Writer) -> io::Result<Writer> {
    Ok(match encoding {
        "" | "identity" => inner,
        "gzip" | "x-gzip" => Box::new(MultiGzDecoder::new(inner)),
        "deflate" if first_byte & 0x0F == 8 => Box::new(ZlibDecoder::new(inner)),
        // Some servers leave out zlib's wrapper.
        "deflate" => Box::new(DeflateDecoder::new(inner)),
        "br" => Box::new(DecompressorWriter::new(inner, BROTLI_BUFFER)),
        "zstd" => Box::new(zstd::stream::write::Decoder::new(inner)?),
        other => return Err(io::Error::other(format!("its encoding, {other}, is not known"))),
    })
}
