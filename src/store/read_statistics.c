/* The stored statistics, and the times of a loop's iterations. */
#include "store/reader.h"

StatisticArray store_statistics(Profile *profile, StatisticGroup group) {
    StatisticArray found = {0};
    sqlite3_stmt *query =
        READER_QUERY(profile, &statistic_table, "WHERE row_group = ? ORDER BY rowid", group);
    reader_append_rows(profile, &statistic_table, query, &found);
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].depth >= DEEPEST_PATH ||
            found.items[i].depth > (i && group == GROUP_TREE ? found.items[i - 1].depth + 1 : 0) ||
            (found.items[i].layer != NO_ID) != (group == GROUP_LAYERS))
            reader_fail(profile, "a statistic is inconsistent");
    found.count = profile->failed ? 0 : found.count;
    return found;
}

void store_laps(Profile *profile, Series *series) {
    const Catalog *catalog = &profile->catalog;
    sqlite3_stmt *query = READER_QUERY(
        profile, NULL,
        "SELECT cpu_ns, id, number, warmup, unclosed, lane FROM iteration WHERE owner = ? ORDER BY start_ns",
        series->loop);
    while (reader_scan_step(profile, query)) {
        int64_t ns = sqlite3_column_int64(query, 0);
        uint32_t lane = column_optional_id(query, 5);
        if (lane >= catalog->lanes.count || ns < 0 || ns > LONGEST_PROFILE_NS)
            reader_fail(profile, "a value is out of range");
        else if (catalog_lane_process(catalog, lane)->id_space == series->process)
            array_push(&series->laps, (Lap){ns, column_optional_id(query, 1), column_optional_id(query, 2),
                                            sqlite3_column_int(query, 3), sqlite3_column_int(query, 4)});
    }
    series->laps.count = profile->interrupted || profile->failed ? 0 : series->laps.count;
}
