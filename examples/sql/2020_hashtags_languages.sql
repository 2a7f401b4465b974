-- The ten commonest hashtags, in any letter case, and the ten commonest languages. Both come from one scan.
SELECT '#' || lower(h.text) AS hashtag, count(*) AS uses
FROM 'couchdb.json', unnest(doc.entities.hashtags) AS tags(h)
GROUP BY hashtag
ORDER BY uses DESC, hashtag
LIMIT 10;

SELECT doc.lang, count(*) AS tweets
FROM 'couchdb.json'
WHERE doc.lang IS NOT NULL
GROUP BY 1
ORDER BY tweets DESC, 1
LIMIT 10;
