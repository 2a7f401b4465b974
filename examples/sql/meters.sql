-- Monthly consumption from readings.csv: drops rows that lack a field, keeps the first row of each subscriber and
-- period, and takes each reading minus the one before.
WITH complete AS (
  SELECT *, row_number() OVER (PARTITION BY subscriber, period) AS copy
  FROM 'readings.csv'
  WHERE subscriber IS NOT NULL AND period IS NOT NULL AND region IS NOT NULL AND type IS NOT NULL
    AND index IS NOT NULL AND unit IS NOT NULL
), differences AS (
  SELECT subscriber, period, region, type, index, unit, index - lag(index) OVER (PARTITION BY subscriber ORDER BY period) AS m3
  FROM complete
  WHERE copy = 1
)
SELECT * FROM differences WHERE m3 IS NOT NULL ORDER BY subscriber, period;
