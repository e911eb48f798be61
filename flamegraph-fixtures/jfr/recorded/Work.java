package demo;

import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;

/**
 * Records itself while it computes, allocates and waits: `java demo.Work OUT.jfr MILLISECONDS CHUNKS
 * EVENT...`. Only the events named are on, so nothing of the environment is recorded.
 */
public class Work {
    static final Object LOCK = new Object();
    static volatile Object kept;
    static volatile long sink;

    static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    /** Deeper than the 64 frames that the JVM keeps by default. */
    static long descend(int depth) {
        return depth == 0 ? fibonacci(24) : descend(depth - 1) + 1;
    }

    static void allocate() {
        for (int i = 0; i < 200; i++) {
            kept = new byte[i % 100 == 0 ? 300_000 : 1000];
        }
    }

    static void größe() {
        synchronized (LOCK) {
            sink = fibonacci(27);
        }
    }

    static void rest(RandomAccessFile file) throws Exception {
        LockSupport.parkNanos(LOCK, 300_000);
        Thread.sleep(1);
        synchronized (LOCK) {
            LOCK.wait(1);
        }
        file.write(1);
    }

    static void work(long endNs) {
        try (RandomAccessFile file = new RandomAccessFile("/dev/null", "rw")) {
            while (System.nanoTime() < endNs) {
                sink = descend(70);
                allocate();
                größe();
                rest(file);
            }
        } catch (Exception error) {
            throw new IllegalStateException(error);
        }
    }

    public static void main(String[] args) throws Exception {
        Recording recording = new Recording();
        for (int i = 3; i < args.length; i++) {
            String throttle = args[i].equals("jdk.CPUTimeSample") ? "5ms" : "500/s";
            recording.enable(args[i]).withStackTrace().withThreshold(Duration.ZERO)
                    .withPeriod(Duration.ofMillis(2)).with("throttle", throttle);
        }
        recording.start();
        int chunks = Integer.parseInt(args[2]);
        for (int chunk = 1; chunk <= chunks; chunk++) {
            long endNs = System.nanoTime() + Long.parseLong(args[1]) * 1_000_000 / chunks;
            Thread helper = new Thread(() -> work(endNs), "helper-é-" + chunk);
            helper.start();
            work(endNs);
            helper.join();
            if (chunk < chunks) {
                // Starting a recording starts a chunk.
                new Recording().start();
            }
        }
        recording.stop();
        recording.dump(Path.of(args[0]));
    }
}
