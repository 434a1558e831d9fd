//! An HTTP/1.1 keep-alive server with an idle timeout, and one runtime for each thread.
//! It only finds the end of each request, where Lull's example also parses it.
//! Usage: http PORT LOOPS

use std::io::Result;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};

#[cfg(feature = "free-list")]
mod free_list;

const IDLE: Duration = Duration::from_secs(30);
const REPLY: &[u8] =
    b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 14\r\n\r\nHello, world!\n";

async fn converse(mut stream: TcpStream) -> Result<()> {
    stream.set_nodelay(true)?;
    let (mut buffer, mut held) = ([0; 8192], 0);
    loop {
        while let Some(at) = buffer[..held].windows(4).position(|end| end == b"\r\n\r\n") {
            buffer.copy_within(at + 4..held, 0);
            held -= at + 4;
            stream.write_all(REPLY).await?;
        }
        match tokio::time::timeout(IDLE, stream.read(&mut buffer[held..])).await?? {
            0 => return Ok(()),
            got => held += got,
        }
    }
}

fn bind(address: SocketAddr) -> Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseport(true)?;
    socket.bind(address)?;
    Ok(socket)
}

fn main() -> Result<()> {
    let numbers: Vec<_> = std::env::args().skip(1).map(|word| word.parse::<u16>()).collect();
    let [Ok(port), Ok(loops @ 1..)] = numbers[..] else {
        eprintln!("usage: http PORT LOOPS");
        std::process::exit(2)
    };
    let mut address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    let mut threads = Vec::new();
    for _ in 0..loops {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { bind(address)?.listen(1024) })?;
        address = listener.local_addr()?;
        threads.push(std::thread::spawn(move || -> Result<()> {
            runtime.block_on(async {
                loop {
                    tokio::spawn(converse(listener.accept().await?.0));
                }
            })
        }));
    }
    println!("listening on {address}");
    threads.into_iter().try_for_each(|thread| thread.join().unwrap())
}
