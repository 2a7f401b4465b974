-- The five happiest and saddest hours and users of mastodon.ndjson. The four statements share one scan.
SELECT date_trunc('hour', doc.createdAt) AS happiest_hour, sum(doc.sentiment) AS sentiment
FROM 'mastodon.ndjson' WHERE doc.sentiment IS NOT NULL GROUP BY 1 ORDER BY 2 DESC LIMIT 5;

SELECT date_trunc('hour', doc.createdAt) AS saddest_hour, sum(doc.sentiment) AS sentiment
FROM 'mastodon.ndjson' WHERE doc.sentiment IS NOT NULL GROUP BY 1 ORDER BY 2 LIMIT 5;

SELECT doc.account.id, arg_max(doc.account.username, doc.createdAt) AS happiest_user, sum(doc.sentiment) AS sentiment
FROM 'mastodon.ndjson' WHERE doc.sentiment IS NOT NULL GROUP BY 1 ORDER BY 3 DESC LIMIT 5;

SELECT doc.account.id, arg_max(doc.account.username, doc.createdAt) AS saddest_user, sum(doc.sentiment) AS sentiment
FROM 'mastodon.ndjson' WHERE doc.sentiment IS NOT NULL GROUP BY 1 ORDER BY 3 LIMIT 5;
