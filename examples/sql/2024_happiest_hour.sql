-- The happiest and the busiest hour and day. A sentiment is a number, missing, or an object with a score.
WITH hours AS (
  SELECT date_trunc('hour', doc.data.created_at) AS hour, count(*) AS tweets,
         sum(COALESCE(doc.data.sentiment.score, TRY_CAST(doc.data.sentiment AS DOUBLE))) AS sentiment
  FROM 'couchdb.json'
  WHERE doc.data.created_at IS NOT NULL
  GROUP BY 1
), days AS (
  SELECT hour::DATE AS day, sum(tweets) AS tweets, sum(sentiment) AS sentiment FROM hours GROUP BY 1
)
SELECT 'happiest hour' AS question, arg_max(hour, sentiment)::VARCHAR AS answer, round(max(sentiment), 6) AS amount FROM hours
UNION ALL SELECT 'happiest day', arg_max(day, sentiment)::VARCHAR, round(max(sentiment), 6) FROM days
UNION ALL SELECT 'busiest hour', arg_max(hour, tweets)::VARCHAR, max(tweets) FROM hours
UNION ALL SELECT 'busiest day', arg_max(day, tweets)::VARCHAR, max(tweets) FROM days
UNION ALL SELECT 'all sentiment', NULL, round(sum(sentiment), 6) FROM days;
