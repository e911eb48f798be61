import java.nio.channels.Selector;
import java.util.Random;
import java.util.zip.Deflater;

/**
 * Works in native code and in Java by turns, while other threads wait in native code: `java Native
 * MILLISECONDS WAITING_THREADS`. It prints the share of its time that the native work took.
 */
public class Native {
    static long sink;

    static void compress(byte[] input, byte[] output) {
        Deflater deflater = new Deflater(9);
        deflater.setInput(input);
        deflater.finish();
        while (!deflater.finished()) {
            sink += deflater.deflate(output);
        }
        deflater.end();
    }

    static void spin() {
        for (int i = 0; i < 150_000_000; i++) {
            sink += i * sink + 1;
        }
    }

    static void await() {
        try {
            Selector.open().select();
        } catch (Exception error) {
            throw new IllegalStateException(error);
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            Thread waiter = new Thread(Native::await);
            waiter.setDaemon(true);
            waiter.start();
        }
        byte[] input = new byte[1 << 19], output = new byte[1 << 20];
        Random random = new Random(1);
        for (int i = 0; i < input.length; i++) {
            input[i] = (byte) random.nextInt(6);
        }
        long startNs = System.nanoTime(), nativeNs = 0;
        while (System.nanoTime() - startNs < Long.parseLong(args[0]) * 1_000_000) {
            long beforeNs = System.nanoTime();
            compress(input, output);
            nativeNs += System.nanoTime() - beforeNs;
            spin();
        }
        System.out.println((double) nativeNs / (System.nanoTime() - startNs));
    }
}
