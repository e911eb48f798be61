import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;

/**
 * Records a known number of events: `java Events OUT.jfr`. From JDK 25, the writes are throttled,
 * and `outer` and `inner` are traced. Nothing of the environment is recorded.
 */
public class Events {
    @Name("demo.Order")
    static class Order extends Event {}

    static volatile Object kept;

    static void inner() throws Exception {
        Thread.sleep(10);
    }

    static void outer() throws Exception {
        Order order = new Order();
        order.begin();
        inner();
        Thread.sleep(5);
        inner();
        order.commit();
    }

    static void fail() {
        for (int i = 0; i < 3; i++) {
            kept = new IllegalStateException();
        }
        for (int i = 0; i < 2; i++) {
            kept = new AssertionError();
        }
    }

    static void write() throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("/dev/null", "rw")) {
            for (int i = 0; i < 1000; i++) {
                file.write(1);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Recording recording = new Recording();
        recording.enable("jdk.ActiveSetting");
        recording.enable("jdk.ObjectAllocationOutsideTLAB").withStackTrace();
        recording.enable("jdk.JavaExceptionThrow").withStackTrace().with("throttle", "300/s");
        recording.enable("jdk.FileWrite").withStackTrace().withThreshold(Duration.ZERO)
                .with("throttle", "100/s");
        recording.enable("jdk.MethodTrace").with("filter", "Events::outer;Events::inner");
        recording.start();
        outer();
        outer();
        fail();
        write();
        kept = new byte[20_000_000];
        kept = new String[5_000_000][];
        recording.stop();
        recording.dump(Path.of(args[0]));
    }
}
