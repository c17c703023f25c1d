public class Years {
    static boolean isLeap(int year) {
        return year % 4 == 0;
    }
}
